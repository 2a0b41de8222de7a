#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "libgadget/domain/domain.h"
#include "libgadget/io/snapshot_field.h"
#include "libgadget/params/params.h"
#include "libgadget/step/hierarchy.h"
#include "libgadget/step/shared.h"
#include "libgadget/step/timeline.h"
#include "libgadget/step/universe.h"

namespace weft {

// What a module is made from. It adds its columns to the particles then.
struct Setup {
  Context& context;
  Params& params;
  const Universe& universe;
  Particles& particles;
  // Fills `values` from a dataset of the file that the particles came from, in the order in which
  // those of this type were appended. False if there is no such dataset. Collective.
  std::function<bool(const std::string& dataset, ParticleType, View<float> values)> read_dataset =
      {};
  double scale_factor = 1;  // of that file
  // That file; empty if the particles were made in memory, or come from a checkpoint.
  std::string source = {};
  mutable Shared shared = {};
};

enum class Output { none, snapshot, forces };

// A moment at which the steps of some particles end and their next ones begin.
struct Step {
  const Domain& domain;
  LongStep long_step;
  uint64_t tick;
  double scale_factor;
  std::span<const TimeBin> bins;  // the active ones; none if only a module's own steps end here
  ParticleView particles;         // the active list is that of the first bin
  View<uint32_t> work;            // modules add each particle's pair interactions
  Position shift;                 // of the box under tree and mesh; particles were sorted with it
  double strayed;                 // bounds how far, in quanta, any has left its domain
  Output output;
  // The length of the source step that ends here, if one does. All ranks take these together.
  uint64_t source_ticks = 0;

  // All particles are active.
  bool is_full() const { return tick % kTicksPerLongStep == 0; }
  // The scale factor, or the time if nothing expands.
  double time(const Universe& universe) const {
    return universe.expands ? scale_factor : long_step.at(tick);
  }
};

// What a long step took, over all ranks.
struct StepReport {
  double length = 0;
  int deepest_level = 0;
  uint64_t moments = 0;
  uint64_t particle_steps = 0;
};

// What a run must remember beyond its columns: named numbers that are the same on all ranks.
using RestartState = std::map<std::string, std::vector<double>>;

// A piece of physics. At each moment the integrator drifts the active particles and calls these on
// every rank, in this order.
class Module {
 public:
  virtual ~Module() = default;

  // Where a source step ends, which is at every full step too, but not at the start of a run. Only
  // here may a module open the particles' queues, and it must do so on all ranks.
  virtual void apply_sources(const Step& /*step*/) {}
  // For all modules, after each one that opened the queues. The slots of the newborn are zeroed.
  virtual void adopt_newborn(const Step& /*step*/, const Particles::Changes& /*changes*/) {}

  virtual void compute_forces(const Step& /*step*/) {}
  // The second half of the steps that end here. Not called at the start of a run.
  virtual void close_steps(const Step& /*step*/) {}

  // At outputs only. Tables are written first, and belong to the snapshot of this number.
  virtual void add_snapshot_fields(const Step& /*step*/, std::vector<SnapshotField>& /*fields*/) {}
  virtual void write_tables(const Step& /*step*/, const std::filesystem::path& /*folder*/,
                            int /*number*/) {}

  // At full steps only: the longest that the next long step may be, in ln a.
  virtual double limit_long_step(const Step& /*step*/) {
    return std::numeric_limits<double>::infinity();
  }
  // And its source steps, which are a power of two shorter.
  virtual double limit_source_step(const Step& /*step*/) {
    return std::numeric_limits<double>::infinity();
  }
  // Deepens Tag::level of the active particles that need it.
  virtual void request_levels(const Step& /*step*/) {}
  // The first half of the steps that begin here, in the new bins.
  virtual void open_steps(const Step& /*step*/) {}

  // For a module whose steps are not the bins': the next tick at which one of them ends.
  virtual uint64_t next_own_tick() const { return kTicksPerLongStep; }
  // And those that it has begun since the last report.
  virtual void add_own_steps(StepReport& /*report*/) {}
  // And the largest momentum that it has left one of this rank's particles with at this moment.
  virtual double fastest_kicked() const { return 0; }

  // For files that grow with the run; no other command calls these. What an earlier job wrote past
  // the starting time is to be dropped.
  virtual void open_files(const std::filesystem::path& /*folder*/, double /*start*/) {}
  // After each full step, and before each checkpoint. With `durable`, a checkpoint or snapshot
  // follows, so a kill must lose nothing up to here.
  virtual void flush_files(bool /*durable*/) {}

  // For checkpoints, which hold all columns by themselves.
  virtual void save_state(RestartState& /*state*/) const {}
  virtual void restore_state(const RestartState& /*state*/) {}
};

// A module's line in the list of them.
struct ModuleEntry {
  ParamTable parameters;
  // Null if the parameters switch the module off.
  std::unique_ptr<Module> (*make)(const Setup&);
  // The device bytes that it adds to the peak of a rank with an even share of these particles.
  double (*memory)(const Params&, const TypeCounts& all, int ranks) = nullptr;
};

using Modules = std::vector<std::unique_ptr<Module>>;

}  // namespace weft
