#pragma once

#include <string>

#include "libgadget/io/snapshot_header.h"
#include "libgadget/step/module.h"

namespace weft {

// The particles of a snapshot, checked against the parameters of a run.
class Simulation {
 public:
  // Both are collective, and refuse what does not fit together.
  Simulation(Context& context, Params& params, const std::string& snapshot);
  Simulation(Context& context, Params& params, const SnapshotHeader& header, Particles particles);

  Setup setup();
  Particles& particles() { return particles_; }
  double start() const { return header_.time(); }
  uint64_t particle_count() const;
  SnapshotHeader header_at(double time) const;

 private:
  Simulation(Context& context, Params& params, const std::string& snapshot,
             const SnapshotHeader& header);
  void weigh_particles(const std::string& source);

  Context* context_;
  Params* params_;
  std::string snapshot_;  // empty unless the particles were read from one
  SnapshotHeader header_;
  Universe universe_;
  Particles particles_;
};

// Says once which of the given parameters change nothing.
void report_unused(const Context& context, const Params& params);

}  // namespace weft
