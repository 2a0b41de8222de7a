#pragma once

#include <filesystem>

#include "libgadget/comm/context.h"
#include "libgadget/device/buffer.h"
#include "libgadget/io/piece_plan.h"
#include "libgadget/physics/blackholes/record.h"
#include "libgadget/step/universe.h"

namespace weft::holes {

// The records of all holes in numbered HDF5 files, each by time and then by ID. Records gather on
// the device, then in a scratch file, and become a file of their own before each checkpoint and
// snapshot. A run resumes only from those, so it keeps or drops whole files. Many holes are shared
// out among writers by their IDs, so that each one's records stay in order. Calls are collective.
class Histories {
 public:
  static constexpr uint64_t kBatch = 1 << 15;

  // Drops the files that reach `first_new_time`, which this job will write again.
  Histories(Context& context, const Universe& universe, std::filesystem::path folder,
            double first_new_time, double most_file_bytes, uint64_t holes_per_writer = 1 << 18);

  // Room for this rank's records of one step, to be filled before the next call.
  View<Record> next_step(size_t own_count, uint64_t count);
  // Uses HDF5, which no other thread may meanwhile.
  void publish();

 private:
  void drop_later_files(double first_new_time);
  void spill();
  void write_file(std::istream& scratch, uint64_t rows, uint64_t number, double last_time) const;
  uint64_t own_writer() const { return writers_.legs_of(context_->comm.rank()).begin; }
  std::filesystem::path scratch_path() const;

  Context* context_;
  const Universe* universe_;
  std::filesystem::path folder_;
  uint64_t most_file_rows_;
  uint64_t holes_per_writer_;
  uint64_t next_number_ = 0;
  PiecePlan writers_{};  // none from one publication to the next step

  Buffer<Record> batch_;
  size_t own_held_ = 0;
  uint64_t held_ = 0;  // by all ranks
  // Of this rank's scratch file.
  uint64_t spilled_ = 0;
  double last_time_ = -INFINITY;
};

}  // namespace weft::holes
