#pragma once

#include <vector>

#include "libgenic/linear_spectrum.h"
#include "libgenic/species.h"
#include "libgenic/transfers.h"
#include "libgenic/white_noise.h"

namespace weft {

// All that decides the particles of a set of initial conditions.
struct IcSettings {
  Cosmology cosmology;
  Units units;
  double box = 0;
  double a = 0;
  std::vector<Species> species;
  int mesh_size = 0;
  Realisation realisation;
  LinearSpectrum spectrum;  // at `a`
  std::map<Component, Transfer> transfers = {{Component::all, {}}};
  // The component whose gravity moves dark matter and gas at second order, if that is wanted.
  std::optional<Component> second_order_source = {};

  double particle_mass(const Species& of) const;
};

std::vector<ParamTable> genic_parameters();

// Reads the tables too. Refuses by name what Weft cannot generate, or not on this many
// ranks.
IcSettings read_ic_settings(Params& params, int ranks);

}  // namespace weft
