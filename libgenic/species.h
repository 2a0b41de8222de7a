#pragma once

#include <optional>
#include <vector>

#include "libgadget/params/params.h"
#include "libgadget/particles/particle_view.h"
#include "libgenic/lattice.h"
#include "libgenic/thermal.h"
#include "libgenic/transfer_table.h"

namespace weft {

// The particles of one type.
struct Species {
  ParticleType type = ParticleType::dark_matter;
  Lattice lattice;
  double omega = 0;  // the density that they carry
  Component component = Component::all;
  uint64_t first_id = 1;
  std::optional<uint32_t> glass_seed = {};  // set if a glass takes the lattice's place
  std::optional<ThermalMotion> thermal = {};

  bool is_cold() const { return type != ParticleType::neutrino; }
};

ParamTable species_parameters();

// In the order of their IDs: dark matter, then any gas, then any neutrinos. Unless they `differ`,
// each stands for all matter.
std::vector<Species> read_species(Params& params, const Cosmology& cosmology, const Units& units,
                                  uint32_t seed, bool differ);

// Points along a side of the finest lattice of dark matter or gas.
int finest_cold_side(const std::vector<Species>& species);

}  // namespace weft
