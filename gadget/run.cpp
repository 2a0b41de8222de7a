#include "gadget/run.h"

#include "gadget/memory_model.h"
#include "gadget/modules.h"
#include "gadget/progress.h"
#include "gadget/run_folder.h"
#include "gadget/timing.h"
#include "libgadget/cosmology/parameters.h"
#include "libgadget/io/folder_lock.h"
#include "libgadget/io/header_gaps.h"
#include "libgadget/io/host.h"
#include "libgadget/io/job_control.h"
#include "libgadget/io/snapshot_writer.h"
#include "libgadget/params/mp_gadget.h"

namespace weft {
namespace {

constexpr ParamSpec kRun[] = {
    changeable(
        {"InitCondFile", ParamType::text, "", "",
         "Initial conditions, which a run needs; .hdf5 and the piece number may be left out."}),
    changeable({"OutputDir", ParamType::text, "", "",
                "Folder for snapshots and logs, which a run needs; made if it is missing."}),
    changeable({"OutputList", ParamType::list, "", "",
                "Scale factors of snapshots besides the last.", kPositive}),
    changeable({"TimeMax", ParamType::real, "1", "", "Scale factor at which the run ends.",
                ParamRange::above_up_to(0, 1000)}),
    changeable({"TimeLimitCPU", ParamType::real, "0", "s",
                "Wall time within which a job stops with a checkpoint; 0 is no limit.",
                kNotNegative}),
    changeable({"AutoSnapshotTime", ParamType::real, "3600", "s",
                "Wall time between checkpoints; 0 writes none by the clock.", kNotNegative}),
};

JobLimits read_limits(const Params& params) {
  const double own = params.real("TimeLimitCPU");
  const double slurm = slurm_seconds_left();
  return {.run_time = own > 0 && slurm > 0 ? std::min(own, slurm) : std::max(own, slurm),
          .checkpoint_interval = params.real("AutoSnapshotTime")};
}

// One job's part of a run.
class Evolution {
 public:
  // Only the root has a lock.
  Evolution(Context& context, RunFolder& folder, LoadedRun& run, const FolderLock* lock)
      : context_(&context), folder_(&folder), run_(&run), lock_(lock), writer_(context) {
    writer_.take_turns_on(run.services.hdf5_turn);
  }

  // Returns why it stopped early, or nothing.
  std::string_view evolve(JobControl& control) {
    Integrator& integrator = run_->integrator;
    const Timeline& timeline = integrator.timeline();
    Progress progress(*context_, folder_->path(), timeline);
    Particles& particles = run_->simulation.particles();
    control.begin_steps(particles.size() * particles.base().record_layout().words *
                        sizeof(uint32_t));
    integrator.open_files(folder_->path());
    while (true) {
      integrator.synchronize(timeline.at_output() ? Output::snapshot : Output::none);
      integrator.flush_files(timeline.at_output());
      if (timeline.at_output()) write_snapshot(timeline.time());
      if (timeline.finished()) break;
      progress.record(integrator.advance());
      progress.record_ranks(integrator, particles.size());
      confirm_lock();
      writer_.poll();
      const auto [writes, stop_reason] = control.after_step(timeline.at_output());
      // The last snapshot is about to be written, and serves as well.
      if (!writes || timeline.finished()) continue;
      write_checkpoint(timeline.time());
      control.after_checkpoint();
      if (!stop_reason.empty()) return stop_reason;
    }
    writer_.finish();
    folder_->checkpoints().remove_if([](const auto& /*entry*/) { return true; });
    return {};
  }

 private:
  void confirm_lock() const {
    if (lock_ != nullptr) lock_->confirm();
  }

  void write_snapshot(double a) {
    writer_.finish();
    SnapshotIndex& index = folder_->snapshots();
    const std::optional<int> listed = index.number_at(a);
    if (listed && index.read_time(*listed)) return;
    const SnapshotIndex::Entry entry{listed.value_or(index.next_number()), a};
    confirm_lock();
    index.set_aside(entry.number);
    context_->comm.barrier();
    run_->integrator.write_tables(folder_->path(), entry.number);
    writer_.write(
        index.stem(entry.number), run_->simulation.header_at(a), run_->simulation.particles(),
        run_->integrator.snapshot_fields(), [this, &index, entry] {
          index.add(entry);
          context_->log("Wrote {} at a = {}", index.stem(entry.number), entry.scale_factor);
        });
  }

  void write_checkpoint(double a) {
    // No checkpoint may be later than a snapshot that a kill could still lose.
    writer_.finish();
    run_->integrator.flush_files(true);
    CheckpointStore& store = folder_->checkpoints();
    store.add(a, [&](const std::filesystem::path& folder) {
      run_->simulation.save(run_->integrator, folder);
      for (const auto& add_files : run_->services.checkpoint_writers) add_files(folder);
    });
    context_->log("Wrote checkpoint {}", store.entries().back().folder.string());
  }

  Context* context_;
  RunFolder* folder_;
  LoadedRun* run_;
  const FolderLock* lock_;
  SnapshotWriter writer_;
};

}  // namespace

std::vector<ParamTable> run_parameters() {
  std::vector<ParamTable> tables{kRun, header_parameters(), cosmology_parameters(),
                                 integrator_parameters()};
  for (const ModuleEntry& entry : physics_modules()) tables.push_back(entry.parameters);
  tables.push_back(mp_gadget_parameters());
  return tables;
}

void run_command(Context& context, Params& params, const RunOptions& options) {
  const Communicator& comm = context.comm;
  const std::filesystem::path path = required_text(params, "OutputDir");
  catch_stop_signals();
  JobControl control(comm, path, read_limits(params));
  std::unique_ptr<FolderLock> lock;
  comm.agree([&] {
    if (comm.is_root()) lock = std::make_unique<FolderLock>(path);
  });
  RunFolder folder(context, params, options);
  const std::unique_ptr<LoadedRun> run = folder.load();
  if (!run) {
    // A kill may have come between the last snapshot and its entry.
    if (folder.snapshots().is_behind()) folder.snapshots().save();
    return context.log("{}", folder.finished_notice());
  }
  prepare_output_folder(comm, path);
  folder.begin(*run);
  run->describe(context);

  const std::string_view stop_reason = Evolution(context, folder, *run, lock.get()).evolve(control);
  report_times(context, run->simulation.particle_count(), path);
  context.log("Peak memory per rank: {}",
              describe_memory({comm.max(static_cast<double>(context.device.peak_bytes())),
                               comm.max(static_cast<double>(peak_resident_bytes()))}));
  if (stop_reason.empty()) return;
  context.log("Stopped by {} at a = {}; the same command resumes", stop_reason,
              run->integrator.timeline().time());
  throw StoppedEarly();
}

}  // namespace weft
