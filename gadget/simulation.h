#pragma once

#include <optional>
#include <string>

#include "libgadget/core/error.h"
#include "libgadget/io/checkpoint.h"
#include "libgadget/step/integrator.h"

namespace weft {

// The file is at fault, not the parameters, so that another state of the run may do.
class UnreadableFile : public InputError {
 public:
  using InputError::InputError;
};

// The particles of a snapshot or checkpoint, checked against the parameters of a run.
class Simulation {
 public:
  // Both are collective, and refuse what does not fit together.
  Simulation(Context& context, Params& params, const std::string& snapshot);
  Simulation(Context& context, Params& params, const SnapshotHeader& header, Particles particles);

  Setup setup();
  Particles& particles() { return particles_; }
  double start() const { return header_.time(); }
  uint64_t particle_count() const { return header_.particle_count(); }
  SnapshotHeader header_at(double time) const;

  const SnapshotHeader& header() const { return header_; }
  // Tells one set of initial conditions from another, on any number of ranks. Collective.
  uint64_t fingerprint();

  // Between Integrator::advance and synchronize, into a folder that exists. Collective.
  void save(const Integrator& integrator, const std::filesystem::path& folder);
  bool is_from_checkpoint() const { return checkpoint_.has_value(); }
  // Gives a new integrator and its modules' columns what the checkpoint holds, if there is one.
  void restore(Integrator& integrator);

 private:
  SnapshotHeader open(const std::string& path);
  void weigh_particles(const std::string& source);

  Context* context_;
  Params* params_;
  std::string snapshot_;  // empty unless the particles were read from one
  std::optional<CheckpointReader> checkpoint_;
  SnapshotHeader header_;
  Universe universe_;
  Particles particles_;
  TravellingTables tables_;
};

}  // namespace weft
