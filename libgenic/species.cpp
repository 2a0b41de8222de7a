#include "libgenic/species.h"

#include <algorithm>

namespace weft {
namespace {

using enum ParamType;

constexpr ParamSpec kParameters[] = {
    {"Ngrid", integer, kRequired, "", "Dark matter particles along each side.",
     ParamRange::between(1, 8192)},
    {"ProduceGas", flag, "0", "",
     "Give the baryons particles of their own; otherwise the dark matter carries their mass."},
    {"NgridGas", integer, kAutomatic, "", "Gas particles along each side. Unset means Ngrid.",
     ParamRange::between(0, 8192)},
    {"PrePosGridCenter", flag, "0", "",
     "Start from the centres of the lattice's cells, not their corners."},
};

Species read_gas(Params& params, const Cosmology& cosmology, const Species& dark_matter) {
  if (!params.given("NgridGas")) params.resolve("NgridGas", dark_matter.lattice.side);
  if (params.integer("NgridGas") == 0) params.refuse("NgridGas", "is 0, but ProduceGas is 1");
  if (cosmology.omega_baryon == 0) params.refuse("ProduceGas", "needs a positive OmegaBaryon");
  if (cosmology.omega_baryon >= dark_matter.omega) {
    params.refuse("OmegaBaryon", "leaves no mass for the dark matter particles");
  }
  return {.type = ParticleType::gas,
          .lattice = {static_cast<int>(params.integer("NgridGas"))},
          .first_id = 1 + dark_matter.lattice.points(),
          .omega = cosmology.omega_baryon};
}

// The first two species lie half a spacing apart, about their centre of mass.
void stagger(std::vector<Species>& species, double omega_matter, bool centred) {
  std::vector<double> spacings(species.size(), centred ? 0.5 : 0);
  if (species.size() > 1) {
    spacings[0] += 0.5 * species[1].omega / omega_matter;
    spacings[1] += 0.5 * species[1].omega / omega_matter - 0.5;
  }
  const int finest = finest_side(species);
  for (size_t i = 0; i < species.size(); ++i) {
    species[i].lattice.offset = spacings[i] * species[i].lattice.side / finest;
  }
}

}  // namespace

ParamTable species_parameters() { return kParameters; }

std::vector<Species> read_species(Params& params, const Cosmology& cosmology) {
  std::vector<Species> species{
      {.lattice = {static_cast<int>(params.integer("Ngrid"))}, .omega = cosmology.omega_matter}};
  if (params.flag("ProduceGas")) {
    species.push_back(read_gas(params, cosmology, species[0]));
    species[0].omega -= cosmology.omega_baryon;
  } else {
    params.mark_without_effect("NgridGas");
  }
  stagger(species, cosmology.omega_matter, params.flag("PrePosGridCenter"));
  return species;
}

int finest_side(const std::vector<Species>& species) {
  int side = 0;
  for (const Species& one : species) side = std::max(side, one.lattice.side);
  return side;
}

}  // namespace weft
