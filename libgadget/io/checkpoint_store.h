#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "libgadget/comm/communicator.h"

namespace weft {

// The states from which a run goes on bit for bit: numbered folders in OutputDir/checkpoints. A
// folder gets its name, and loses it, in one rename, so a kill leaves only whole ones. The newest
// two are kept. All calls are collective.
class CheckpointStore {
 public:
  // Stands in for a checkpoint of a run's first moment, which would only copy this file.
  struct Origin {
    std::string path;
    uint64_t fingerprint;
  };
  struct Entry {
    std::filesystem::path folder;
    int number;
    double scale_factor;
    std::optional<Origin> origin;
  };

  // Changes nothing.
  CheckpointStore(const Communicator& comm, const std::filesystem::path& output_folder);

  // The newest comes last.
  const std::vector<Entry>& entries() const { return entries_; }

  // `fill` writes into the folder that it is given.
  void add(double scale_factor, const std::function<void(const std::filesystem::path&)>& fill);
  void add_origin(double scale_factor, const Origin& origin);
  void remove_if(const std::function<bool(const Entry&)>& is_unwanted);

 private:
  Communicator comm_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
};

}  // namespace weft
