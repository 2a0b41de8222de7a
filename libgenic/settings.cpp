#include "libgenic/settings.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <utility>

#include "libgadget/cosmology/parameters.h"

namespace weft {
namespace {

using enum ParamType;

constexpr ParamSpec kBox[] = {
    {"BoxSize", real, kRequired, "length", "Comoving side of the periodic box.", kPositive},
    {"Redshift", real, kRequired, "", "Redshift at which the run will start.",
     ParamRange::between(0, 1e4)},
    {"Seed", integer, kRequired, "",
     "Chooses the random field, which is MP-GenIC's for this value.",
     ParamRange::between(0, 0x7fffffff)},
    {"Nmesh", integer, kAutomatic, "",
     "Even number of cells along each side of the mesh that carries the field. Unset or 0 means "
     "twice "
     "the larger of Ngrid and NgridGas.",
     ParamRange::between(0, 16384)},
    {"LPTOrder", integer, "1", "",
     "Order of Lagrangian perturbation theory: 1 is MP-GenIC's Zel'dovich approximation, and 2 is "
     "more accurate.",
     ParamRange::between(1, 2)},
    {"UnitaryAmplitude", flag, "1", "", "Draw only the phases, and give each mode the mean power."},
    {"InvertPhase", flag, "0", "",
     "Swap overdense and underdense regions, for the second run of a pair."},
};

constexpr ParamSpec kUnits[] = {
    {"UnitLength_in_cm", real, "3.085678e21", "cm/h", "Unit of length; kpc/h by default.",
     kPositive},
    {"UnitMass_in_g", real, "1.989e43", "g/h", "Unit of mass; 1e10 Msun/h by default.", kPositive},
    {"UnitVelocity_in_cm_per_s", real, "1e5", "cm/s", "Unit of velocity; km/s by default.",
     kPositive},
};

// MP-GenIC's memory and file layout, and what only the makers of tables read.
// clang-format off
constexpr ParamSpec kUnused[] = {
    accepted("MaxMemSizePerNode", real), accepted("ShowBacktrace", flag),
    accepted("NumPartPerFile", integer), accepted("NumWriters", integer),
    accepted("UsePeculiarVelocity", flag), accepted("SavePrePos", flag),
    accepted("PrimordialAmp", real), accepted("PrimordialRunning", real),
};
// clang-format on

int choose_mesh_size(Params& params, int finest_side) {
  if (!params.given("Nmesh") || params.integer("Nmesh") == 0) {
    params.resolve("Nmesh", 2 * finest_side);
  }
  if (params.integer("Nmesh") % 2 != 0) params.refuse("Nmesh", "must be even");
  return static_cast<int>(params.integer("Nmesh"));
}

void require_countable_shares(const Params& params, const IcSettings& settings, int ranks) {
  for (int rank = 0; rank < ranks; ++rank) {
    uint64_t count = 0;
    for (const Species& species : settings.species) {
      count += LatticeShare(species.lattice, {settings.mesh_size, ranks, rank}).count;
    }
    if (std::in_range<int32_t>(count)) continue;
    params.refuse(
        "Ngrid",
        fmt::format("puts {} particles on one rank, whose limit is 2^31 - 1; use more ranks",
                    count));
  }
}

void require_storable_masses(const Params& params, const IcSettings& settings) {
  for (const Species& species : settings.species) {
    const double mass = settings.particle_mass(species);
    if (std::isnormal(static_cast<float>(mass))) continue;
    params.refuse(
        "UnitMass_in_g",
        fmt::format(
            "with this BoxSize a particle has the mass {:g}, which single precision cannot hold",
            mass));
  }
}

// From the fundamental to the corner of the mesh.
WavenumberRange mesh_wavenumbers(const IcSettings& settings) {
  const double fundamental = 2 * std::numbers::pi / (settings.box * settings.units.length_in_mpc());
  return {fundamental, fundamental * std::numbers::sqrt3 * settings.mesh_size / 2};
}

std::set<Component> components_in_use(const IcSettings& settings) {
  std::set<Component> components;
  for (const Species& species : settings.species) components.insert(species.component);
  if (settings.second_order_source) components.insert(*settings.second_order_source);
  return components;
}

}  // namespace

double IcSettings::particle_mass(const Species& of) const {
  return of.omega * units.critical_density() * std::pow(box / of.lattice.side, 3);
}

std::vector<ParamTable> genic_parameters() {
  return {kBox,
          species_parameters(),
          cosmology_parameters(),
          spectrum_parameters(),
          transfer_parameters(),
          kUnits,
          kUnused};
}

IcSettings read_ic_settings(Params& params, int ranks) {
  for (const std::string_view name : {"Omega0", "OmegaBaryon", "OmegaLambda", "HubbleParam"}) {
    if (!params.given(name)) params.refuse(name, "required, but not given");
  }
  IcSettings settings{.cosmology = resolve_cosmology(params, {}),
                      .units = {params.real("UnitLength_in_cm"), params.real("UnitMass_in_g"),
                                params.real("UnitVelocity_in_cm_per_s")},
                      .box = params.real("BoxSize"),
                      .a = 1 / (1 + params.real("Redshift")),
                      .species = {},
                      .realisation = {static_cast<uint32_t>(params.integer("Seed")),
                                      params.flag("UnitaryAmplitude"), params.flag("InvertPhase")},
                      .spectrum = {}};
  const bool differ = components_differ(params, settings.cosmology);
  settings.species =
      read_species(params, settings.cosmology, settings.units, settings.realisation.seed, differ);
  settings.mesh_size = choose_mesh_size(params, finest_cold_side(settings.species));
  require_countable_shares(params, settings, ranks);
  require_storable_masses(params, settings);
  const Background background(settings.cosmology, settings.units);
  settings.spectrum =
      make_linear_spectrum(params, background, settings.a, mesh_wavenumbers(settings));
  if (params.integer("LPTOrder") == 2) {
    settings.second_order_source = differ ? Component::cold : Component::all;
  }
  settings.transfers = read_transfers(params, background, settings.a, mesh_wavenumbers(settings),
                                      components_in_use(settings));
  return settings;
}

}  // namespace weft
