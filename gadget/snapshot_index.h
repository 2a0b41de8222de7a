#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "libgadget/comm/communicator.h"

namespace weft {

// Snapshots.txt: the complete snapshots of an output folder, in order of time.
class SnapshotIndex {
 public:
  struct Entry {
    int number;
    double scale_factor;
  };

  // Collective; refuses a damaged list.
  SnapshotIndex(const Communicator& comm, std::filesystem::path folder);

  const std::vector<Entry>& entries() const { return entries_; }
  int next_number() const { return entries_.empty() ? 0 : entries_.back().number + 1; }
  std::string stem(int number) const;

  void add(Entry entry);
  // Deletes the snapshots from this place in the list on.
  void drop_from(size_t first);

 private:
  void save() const;

  bool writes_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
};

}  // namespace weft
