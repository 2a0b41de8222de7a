#pragma once

#include <vector>

#include "libgadget/cosmology/cosmology.h"
#include "libgadget/params/params.h"
#include "libgadget/particles/particle_view.h"
#include "libgenic/lattice.h"

namespace weft {

// The particles of one type.
struct Species {
  ParticleType type = ParticleType::dark_matter;
  Lattice lattice;
  uint64_t first_id = 1;
  double omega = 0;  // the density that they carry
};

ParamTable species_parameters();

// In the order of their IDs: dark matter, then any gas.
std::vector<Species> read_species(Params& params, const Cosmology& cosmology);

// Points along a side of the finest lattice.
int finest_side(const std::vector<Species>& species);

}  // namespace weft
