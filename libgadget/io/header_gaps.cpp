#include "libgadget/io/header_gaps.h"

#include <fmt/format.h>

#include <cmath>

#include "libgadget/core/error.h"
#include "libgadget/io/header_names.h"

namespace weft {
namespace {

constexpr ParamSpec kParameters[] = {
    {"BoxSize", ParamType::real, kAutomatic, "length",
     "Comoving side of the periodic box, for a file whose header lacks it.", kPositive},
    {"TimeBegin", ParamType::real, kAutomatic, "",
     "Scale factor of a file whose header has neither time nor redshift.", kPositive},
    {"ComovingIntegrationOn", ParamType::flag, "1", "",
     "0 runs a periodic box that does not expand; times are then in the code's unit. Weft's own "
     "files say so themselves."},
    {kLengthUnit, ParamType::real, kAutomatic, "cm/h",
     "Unit of length of a file whose header lacks it; by default kpc/h or Mpc/h, as its mass says.",
     kPositive},
    {"UnitMass_in_g", ParamType::real, kAutomatic, "g/h",
     "Unit of mass of a file whose header lacks it; 1e10 Msun/h by default.", kPositive},
    {"UnitVelocity_in_cm_per_s", ParamType::real, kAutomatic, "cm/s",
     "Unit of velocity of a file whose header lacks it; km/s by default.", kPositive},
};

bool near(double value, double target, double tolerance) {
  return std::abs(value - target) <= tolerance * std::abs(target);
}

// Wide enough for a header in single precision.
constexpr double kSameNumber = 1e-6;

std::optional<double> stored_or_given(const Params& params, const char* name,
                                      std::optional<double> stored) {
  if (!params.given(name)) return stored;
  const double given = params.real(name);
  if (stored && !near(given, *stored, kSameNumber)) {
    params.refuse(
        name, fmt::format("is {}, but the header of the particle file says {}", given, *stored));
  }
  return stored.value_or(given);
}

void fill_cosmology(const Params& params, StoredCosmology& cosmology) {
  // Gadget's header has one number for any kind of dark energy.
  if (!cosmology.omega_fluid && cosmology.omega_lambda && params.given("Omega_fld") &&
      near(params.real("Omega_fld"), *cosmology.omega_lambda, kSameNumber)) {
    cosmology.omega_lambda = 0;
  }
  for (const auto& [name, member] : kCosmologyNumbers) {
    cosmology.*member = stored_or_given(params, name, cosmology.*member);
  }
  for (const auto& [name, member] : kCosmologyFlags) {
    if (!(cosmology.*member) && params.given(name)) cosmology.*member = params.flag(name);
  }
}

}  // namespace

ParamTable header_parameters() { return kParameters; }

void fill_header_gaps(Params& params, PieceHeader& header) {
  SnapshotHeader& snapshot = header.snapshot;
  const auto stored_box = snapshot.box > 0 ? std::optional(snapshot.box) : std::nullopt;
  snapshot.box = stored_or_given(params, "BoxSize", stored_box).value_or(0);
  if (!snapshot.static_time && !params.flag("ComovingIntegrationOn"))
    snapshot.stop_expansion(snapshot.scale_factor);
  if (snapshot.static_time) {
    if (params.given("ComovingIntegrationOn") && params.flag("ComovingIntegrationOn")) {
      params.refuse("ComovingIntegrationOn", "is 1, but the header of the particle file says 0");
    }
    params.resolve("ComovingIntegrationOn", 0);
  }
  // A run's later snapshots have other times, so this one is not compared.
  if (snapshot.scale_factor > 0) {
    params.mark_without_effect("TimeBegin");
  } else if (params.given("TimeBegin")) {
    snapshot.scale_factor = params.real("TimeBegin");
  }
  for (const auto& [name, member] : kUnitNames) {
    double& unit = snapshot.units.*member;
    const auto stored = header.stated_units.contains(name) ? std::optional(unit) : std::nullopt;
    if (const auto value = stored_or_given(params, name, stored)) {
      unit = *value;
      header.stated_units.insert(name);
    }
  }
  if (!snapshot.static_time) fill_cosmology(params, snapshot.cosmology);
}

// The two usual units of length give densities that are a factor 1e9 apart.
Units infer_units(const std::string& file, const SnapshotHeader& header, double mass) {
  // Without Omega0, any plausible density will do.
  const double expected = header.cosmology.omega_matter.value_or(0.3);
  const double tolerance = header.cosmology.omega_matter ? 2 : 30;
  std::vector<double> omegas;
  for (const double length_cm : {Units().length_cm, cgs::megaparsec}) {
    Units units = header.units;
    units.length_cm = length_cm;
    omegas.push_back(mass / (units.critical_density() * std::pow(header.box, 3)));
    if (omegas.back() > expected / tolerance && omegas.back() < expected * tolerance) return units;
  }
  throw InputError(fmt::format(
      "{}: has no UnitLength_in_cm, and with BoxSize = {} its mass fits neither kpc/h nor Mpc/h: "
      "it would make Omega0 {:.3g} or {:.3g}. Omega0 = {} needs a box of {:.5g} kpc/h; correct "
      "BoxSize or Omega0, or give UnitLength_in_cm and UnitMass_in_g",
      file, header.box, omegas[0], omegas[1], expected,
      header.box * std::cbrt(omegas[0] / expected)));
}

std::string mass_mismatch_cause(const SnapshotHeader& header, double measured) {
  const double expected = header.cosmology.omega_matter.value();
  const double ratio = measured / expected;
  const auto is = [&](double target) { return near(ratio, target, 2e-3); };
  const double baryons = header.cosmology.omega_baryon.value_or(0) / expected;
  const double h = header.cosmology.hubble_param.value_or(1);
  if (is(1e9) || is(1e-9)) {
    return fmt::format("The lengths seem to be in a unit 1000 times {} than UnitLength_in_cm",
                       ratio > 1 ? "larger" : "smaller");
  }
  if (is(1e10)) return "The masses seem to be in Msun/h; UnitMass_in_g must say so";
  if (baryons > 0 && is(1 - baryons)) return "The baryons' share, OmegaBaryon, seems to be missing";
  if (baryons > 0 && is(1 + baryons)) {
    return "The baryons seem to count twice: as gas, and in the mass of the dark matter";
  }
  for (const int power : {-3, -1, 1, 2, 3}) {
    if (h != 1 && is(std::pow(h, power))) {
      return fmt::format("The ratio is h^{}, but lengths and masses must both carry 1/h", power);
    }
  }
  const std::string box = fmt::format("Either Omega0 is wrong, or BoxSize = {} should be {:.6g}",
                                      header.box, header.box * std::cbrt(ratio));
  const bool suits_neutrinos = ratio < 1 && ratio > 0.95;
  return suits_neutrinos ? box + ", or Omega0 counts massive neutrinos that have no particles"
                         : box;
}

}  // namespace weft
