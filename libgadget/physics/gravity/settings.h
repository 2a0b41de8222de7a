#pragma once

#include "libgadget/step/module.h"

namespace weft {

ParamTable gravity_parameters();

// Lengths are comoving, in the code's unit.
struct GravitySettings {
  // Refuses values that do not fit together, and records the automatic ones.
  explicit GravitySettings(const Setup& setup);

  double box;
  double gravity;
  double mean_density;
  double spacing;
  double plummer_softening;
  double softening_support;
  int mesh_size;
  double reach;  // of the short-range force
  double force_tolerance;
  double step_accuracy;
  double rms_displacement;
  bool writes_potential;

  double cell() const { return box / mesh_size; }
};

// Two cells to a spacing. On a lattice the mesh stays a whole multiple of it, since their beat
// would grow like structure.
int automatic_mesh_size(uint64_t count);

}  // namespace weft
