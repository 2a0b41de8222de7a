#include "libgadget/physics/winds/settings.h"

#include "libgadget/params/named_values.h"

namespace weft {
namespace {

constexpr unsigned kSubgrid = 1;
constexpr unsigned kDecouple = 2;
constexpr unsigned kHalo = 4;
constexpr unsigned kFixed = 8;

constexpr NamedValue kModelWords[] = {{"ofjt10", kHalo | kDecouple},
                                      {"sh03", kSubgrid | kDecouple | kFixed},
                                      {"vs08", kFixed},
                                      {"nowind", 0},
                                      {"subgrid", kSubgrid},
                                      {"decouple", kDecouple},
                                      {"halo", kHalo},
                                      {"fixedefficiency", kFixed},
                                      {"isotropic", 0}};

void mark_unused(Params& params, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) params.mark_without_effect(name);
}

WindLaw read_law(Params& params, const Units& units, const SharedStars& stars, bool follows_halo) {
  // The defaults are the same wind in any units.
  if (!params.given("WindSigma0")) params.resolve("WindSigma0", 353e5 / units.velocity_cm_s);
  if (!params.given("WindFreeTravelLength")) {
    params.resolve("WindFreeTravelLength", 0.02 / units.length_in_mpc());
  }
  const auto real = [&](std::string_view name) { return static_cast<float>(params.real(name)); };
  const double energy_per_stellar_mass = params.real("WindEnergyFraction") * stars.supernova_share *
                                         stars.supernova_energy / (1 - stars.supernova_share);
  return {.follows_halo = follows_halo,
          .fixed_loading = real("WindEfficiency"),
          .fixed_speed = static_cast<float>(
              std::sqrt(2 * energy_per_stellar_mass / params.real("WindEfficiency"))),
          .sigma0 = real("WindSigma0"),
          .speed_factor = real("WindSpeedFactor"),
          .least_speed = real("MinWindVelocity"),
          .thermal_factor = real("WindThermalFactor"),
          .free_length = real("WindFreeTravelLength"),
          .longest_free_time = static_cast<float>(params.real("MaxWindFreeTravelTime") * 1e6 *
                                                  cgs::year / units.time_s())};
}

bool has_dark_matter(const Setup& setup) {
  const TypeCounts own = setup.particles.count_types();
  return setup.context.comm.sum(own[static_cast<int>(ParticleType::dark_matter)]) > 0;
}

}  // namespace

ParamTable wind_parameters() {
  using enum ParamType;
  static constexpr ParamSpec kTable[] = {
      {"WindOn", flag, "0", "", "Star formation drives galactic winds."},
      {"WindModel", text, "ofjt10", "",
       "ofjt10, sh03, vs08 or nowind; or one of halo and fixedefficiency, with subgrid and "
       "decouple as wanted."},
      {"WindEfficiency", real, "2", "", "Mass loading of fixedefficiency winds.", kPositive},
      {"WindEnergyFraction", real, "1", "",
       "Share of the supernovae's energy that fixedefficiency winds carry.", kNotNegative},
      {"WindSigma0", real, kAutomatic, "velocity",
       "The dark matter dispersion at which halo winds have unit loading; automatically 353 km/s.",
       kNotNegative},
      {"WindSpeedFactor", real, "3.7", "", "Speed of halo winds over that dispersion.",
       kNotNegative},
      {"MinWindVelocity", real, "0", "velocity", "Least speed at launch.", kNotNegative},
      {"WindThermalFactor", real, "0", "",
       "Heat given to launched gas, over 3/2 of the squared dispersion.", kNotNegative},
      {"WindFreeTravelLength", real, kAutomatic, "length",
       "Wind feels no pressure for this length over its speed; automatically 20 kpc/h.",
       kNotNegative},
      {"MaxWindFreeTravelTime", real, "60", "Myr/h", "The longest that it does so.", kNotNegative},
      {"WindFreeTravelDensFac", real, "0.1", "",
       "It feels pressure again below this share of the threshold of star formation.",
       kNotNegative},
  };
  return kTable;
}

std::optional<WindSettings> read_wind_settings(const Setup& setup, const SharedStars* stars) {
  Params& params = setup.params;
  const unsigned model = read_flags(params, "WindModel", kModelWords);
  if (!params.flag("WindOn") || stars == nullptr || model == 0) {
    for (const ParamSpec& spec : wind_parameters().subspan(params.flag("WindOn") ? 0 : 1)) {
      params.mark_without_effect(spec.name);
    }
    return std::nullopt;
  }
  const auto has = [&](unsigned flag) { return (model & flag) != 0; };
  if (has(kHalo) == has(kFixed)) {
    params.refuse(
        "WindModel",
        "needs exactly one of halo (as in ofjt10) and fixedefficiency (as in sh03, vs08)");
  }
  if (has(kSubgrid) && stars->quick_lyman_alpha) {
    params.refuse("WindModel",
                  "subgrid needs a star formation rate, which quick Lyman-alpha lacks");
  }
  const WindLaw law = read_law(params, setup.universe.units, *stars, has(kHalo));
  if (law.needs_dispersion() && !has_dark_matter(setup)) {
    params.refuse(has(kHalo) ? "WindModel" : "WindThermalFactor",
                  "needs the velocity dispersion of dark matter, and there is none");
  }
  if (has(kHalo)) mark_unused(params, {"WindEfficiency", "WindEnergyFraction"});
  if (has(kFixed)) mark_unused(params, {"WindSigma0", "WindSpeedFactor"});
  if (!has(kDecouple)) {
    mark_unused(params, {"WindFreeTravelLength", "MaxWindFreeTravelTime", "WindFreeTravelDensFac"});
  }
  return WindSettings{law, has(kSubgrid), has(kDecouple),
                      params.real("WindFreeTravelDensFac") * stars->physical_threshold};
}

}  // namespace weft
