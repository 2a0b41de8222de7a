#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/io/host_memory.h"
#include "libgadget/io/pending_file.h"
#include "libgadget/io/piece_plan.h"
#include "libgadget/io/snapshot_field.h"
#include "libgadget/io/snapshot_header.h"

namespace weft {

// Writes snapshots in the background, one at a time. Every call is collective. A failed write is
// thrown as std::runtime_error on all ranks by the next call, and leaves no file behind.
// HDF5 may not be thread-safe: call finish before using it for anything else, or take turns.
class SnapshotWriter {
 public:
  explicit SnapshotWriter(Context& context, PieceLimits limits = {})
      : context_(&context), limits_(limits) {}

  // The writer's thread will hold this while it works. It must outlast the writer.
  void take_turns_on(std::mutex& hdf5_turn) { hdf5_turn_ = &hdf5_turn; }

  // Writes `stem`.hdf5, or `stem`.K.hdf5 when large, and returns once the particles and fields are
  // copied. `on_complete` runs on every rank, inside a later call, when all pieces are whole.
  void write(const std::string& stem, const SnapshotHeader& header, Particles& particles,
             const std::vector<SnapshotField>& extra_fields = {},
             std::function<void()> on_complete = {});
  // The same into one file of exactly this name, however large.
  void write_file(const std::string& path, const SnapshotHeader& header, Particles& particles,
                  const std::vector<SnapshotField>& extra_fields = {});

  // Begins the next wave of writers, or completes the last snapshot, if that takes no waiting. True
  // if none is under way any more.
  bool poll();
  void finish();

 private:
  struct Job {
    std::string name;  // of the snapshot as a single file
    bool in_pieces;
    std::function<void()> on_complete;
    uint64_t own_wave;
    uint64_t wave_count;
    std::function<std::vector<PendingFile>()> write;  // until this rank's wave
    uint64_t waves_begun = 0;
    std::future<std::vector<PendingFile>> files = {};  // from then on
  };

  void start(const std::string& name, const std::vector<std::string>& paths,
             const SnapshotHeader& header, Particles& particles,
             const std::vector<SnapshotField>& extra_fields, std::function<void()> on_complete);
  void begin_wave();

  Context* context_;
  PieceLimits limits_;
  std::mutex* hdf5_turn_ = nullptr;
  HostMemory memory_;
  std::optional<Job> job_;  // last, so that its thread has ended before the memory is freed
};

}  // namespace weft
