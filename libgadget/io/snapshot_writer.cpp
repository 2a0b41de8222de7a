#include "libgadget/io/snapshot_writer.h"

#include <chrono>
#include <filesystem>
#include <utility>

#include "libgadget/io/piece_gather.h"
#include "libgadget/io/snapshot_names.h"
#include "libgadget/io/together.h"

namespace weft {
namespace {

// Returns the files that must wait for the other ranks' before they are published.
std::vector<PendingFile> write_legs(const std::vector<OutputLeg>& legs, const PiecePlan& plan) {
  std::vector<PendingFile> waiting;
  for (const OutputLeg& leg : legs) {
    PendingFile file = write_leg(leg);
    if (plan.pieces * plan.legs == 1) {
      file.publish();
    } else if (leg.is_first) {
      waiting.push_back(std::move(file));
    }
  }
  return waiting;
}

}  // namespace

void SnapshotWriter::write(const std::string& stem, const SnapshotHeader& header,
                           Particles& particles, const std::vector<SnapshotField>& extra_fields,
                           std::function<void()> on_complete) {
  finish();
  const uint64_t count = context_->comm.sum(uint64_t{particles.size()});
  const int piece_count = narrow<int>(limits_.piece_count(count));
  std::vector<std::string> paths(piece_count);
  for (int piece = 0; piece < piece_count; ++piece) {
    paths[piece] = piece_path(stem, piece, piece_count);
  }
  start(piece_path(stem, 0, 1), paths, header, particles, extra_fields, std::move(on_complete));
}

void SnapshotWriter::write_file(const std::string& path, const SnapshotHeader& header,
                                Particles& particles,
                                const std::vector<SnapshotField>& extra_fields) {
  finish();
  start(path, {path}, header, particles, extra_fields, {});
}

void SnapshotWriter::start(const std::string& name, const std::vector<std::string>& paths,
                           const SnapshotHeader& header, Particles& particles,
                           const std::vector<SnapshotField>& extra_fields,
                           std::function<void()> on_complete) {
  const Phase phase(context_->device, "snapshots");
  const Communicator& comm = context_->comm;
  const PiecePlan plan =
      limits_.plan(comm.sum(uint64_t{particles.size()}), paths.size(), comm.size());
  auto legs = gather_pieces(*context_, paths, plan, header, particles, extra_fields, memory_);
  auto write = [header, extra_fields, plan, legs = std::move(legs), turn = hdf5_turn_] {
    const auto held = turn != nullptr ? std::unique_lock(*turn) : std::unique_lock<std::mutex>();
    for (const SnapshotField& field : extra_fields) {
      if (field.write_companion) field.write_companion(header);
    }
    return write_legs(legs, plan);
  };
  job_ = Job{.name = name,
             .in_pieces = paths.size() > 1,
             .on_complete = std::move(on_complete),
             .own_wave = plan.wave_of(comm.rank(), limits_.writers),
             .wave_count = plan.wave_count(limits_.writers),
             .write = std::move(write)};
  begin_wave();
}

void SnapshotWriter::begin_wave() {
  if (job_->waves_begun++ != job_->own_wave) return;
  job_->files = std::async(std::launch::async, std::exchange(job_->write, {}));
}

bool SnapshotWriter::poll() {
  if (!job_) return true;
  const bool is_writing = job_->files.valid() && job_->files.wait_for(std::chrono::seconds(0)) !=
                                                     std::future_status::ready;
  if (context_->comm.max(static_cast<uint64_t>(is_writing)) != 0) return false;
  job_->waves_begun < job_->wave_count ? begin_wave() : finish();
  return !job_;
}

void SnapshotWriter::finish() {
  if (!job_) return;
  const Phase phase(context_->device, "snapshots");
  const Communicator& comm = context_->comm;
  for (; job_->waves_begun < job_->wave_count; begin_wave()) {
    if (job_->files.valid()) job_->files.wait();
    comm.barrier();
  }
  Job job = *std::exchange(job_, std::nullopt);
  std::vector<PendingFile> files;
  write_together(comm, job.name, [&] { files = job.files.get(); });
  write_together(comm, job.name, [&] {
    for (PendingFile& file : files) file.publish();
    // Readers would prefer an older single file to the pieces.
    if (job.in_pieces && comm.is_root()) std::filesystem::remove(job.name);
  });
  if (job.on_complete) job.on_complete();
}

}  // namespace weft
