#include "libgadget/physics/blackholes/settings.h"

#include "libgadget/params/named_values.h"
#include "libgadget/physics/sph/edge_kernels.h"
#include "libgadget/physics/sph/settings.h"

namespace weft::holes {
namespace {

using std::numbers::pi;

constexpr double kThomsonCrossSection = 6.65245e-25;
constexpr double kHottestKelvin = 5e8;

Weighting read_weighting(const Params& params) {
  enum Word : unsigned { spline = 1, tophat = 2, mass = 4, volume = 8 };
  constexpr NamedValue kWords[] = {
      {"spline", spline}, {"tophat", tophat}, {"mass", mass}, {"volume", volume}};
  const unsigned words = read_flags(params, "BlackHoleFeedbackMethod", kWords);
  const auto has = [&](Word word) { return (words & word) != 0; };
  if (has(spline) == has(tophat) || has(mass) == has(volume)) {
    params.refuse("BlackHoleFeedbackMethod",
                  "must name one of spline and tophat, and one of mass and volume");
  }
  return {has(spline), has(volume)};
}

SeedMasses read_seed_masses(const Params& params) {
  const double least = params.real("SeedBlackHoleMass");
  const double most = params.real("MaxSeedBlackHoleMass");
  if (most > 0 && most < least) {
    params.refuse("MaxSeedBlackHoleMass", "must be 0, or at least SeedBlackHoleMass");
  }
  return {least, std::max(least, most), params.real("SeedBlackHoleMassIndex")};
}

Accretion read_accretion(const Params& params, const Universe& universe) {
  const double cap = params.real("BlackHoleEddingtonFactor");
  if (cap <= 0 && static_cast<Drag>(params.integer("BH_DRAG")) == Drag::by_eddington_cap) {
    params.refuse("BH_DRAG", "needs a positive BlackHoleEddingtonFactor");
  }
  const double gravity = universe.units.gravity();
  return {.bondi_factor = 4 * pi * params.real("BlackHoleAccretionFactor") * gravity * gravity,
          .eddington_rate = 4 * pi * cgs::gravity * cgs::proton_mass * universe.seconds_per_time() /
                            (kRadiativeEfficiency * kThomsonCrossSection * cgs::light_speed),
          .most_ratio = cap > 0 ? cap : INFINITY};
}

KineticMode read_kinetic_mode(const Params& params, const Universe& universe) {
  const double mean_baryons =
      universe.background.cosmology().omega_baryon * universe.units.critical_density();
  return {.is_on = params.flag("BlackHoleKineticOn"),
          .most_ratio = params.real("BHKE_EddingtonThrFactor"),
          .ratio_at_pivot = params.real("BHKE_EddingtonMFactor"),
          .pivot_mass = params.real("BHKE_EddingtonMPivot"),
          .ratio_index = params.real("BHKE_EddingtonMIndex"),
          .efficiency_density =
              params.real("BHKE_EffRhoFactor") * params.real("CritOverDensity") * mean_baryons,
          .most_efficiency = params.real("BHKE_EffCap"),
          .release_factor = params.real("BHKE_InjEnergyThr")};
}

uint32_t read_friction_types(const Params& params) {
  using enum ParticleType;
  constexpr TypeSet kByMethod[] = {{},
                                   types_of(star),
                                   types_of(star, dark_matter, other),
                                   types_of(star, dark_matter, other, gas)};
  return kByMethod[params.integer("BH_DynFrictionMethod")].to_ulong();
}

}  // namespace

ParamTable parameters() {
  using enum ParamType;
  static constexpr ParamSpec kTable[] = {
      {"BlackHoleOn", flag, "0", "", "Black holes are seeded, grow, heat the gas and merge."},
      {"MinFoFMassForNewSeed", real, "2", "mass", "Least mass of a group that gets a black hole.",
       kNotNegative},
      {"MinMStarForNewSeed", real, "0.0005", "mass", "And its least mass in stars.", kNotNegative},
      {"TimeBetweenSeedingSearch", real, "1.04", "",
       "Least ratio of the scale factors of two searches for such groups.",
       ParamRange::at_least(1)},
      {"SeedBlackHoleMass", real, "2e-5", "mass", "Of a new black hole, or the least of a range.",
       kPositive},
      {"MaxSeedBlackHoleMass", real, "0", "mass", "The end of that range; 0 makes all seeds alike.",
       kNotNegative},
      {"SeedBlackHoleMassIndex", real, "-2", "", "Power of M in dN/dM over that range.",
       ParamRange::between(-20, 20)},
      {"SeedBHDynMass", real, "-1", "mass",
       "A black hole gravitates with this until it has taken more from the gas."},
      {"BlackHoleAccretionFactor", real, "100", "", "Multiplies Bondi's rate.", kNotNegative},
      {"BlackHoleEddingtonFactor", real, "2.1", "",
       "Cap on accretion, in Eddington rates; 0 or less is none."},
      {"BlackHoleNgbFactor", real, "2", "", "A black hole's gas neighbours over those of the gas.",
       ParamRange::between(0.1, 100)},
      {"BlackHoleMaxAccretionRadius", real, "99999", "length",
       "Largest comoving radius of its kernel.", kPositive},
      {"BlackHoleFeedbackFactor", real, "0.05", "", "Share of the light that heats the gas.",
       ParamRange::between(0, 1)},
      {"BlackHoleFeedbackMethod", text, "spline, mass", "",
       "Feedback is shared by spline or tophat, and by mass or volume."},
      {"BlackHoleKineticOn", flag, "0", "",
       "Kicks replace heat below the Eddington ratio min(Thr, MFactor (M / MPivot)^MIndex)."},
      {"BHKE_EddingtonThrFactor", real, "0.05", "", "Thr in that ratio.", kNotNegative},
      {"BHKE_EddingtonMFactor", real, "0.002", "", "MFactor in that ratio.", kNotNegative},
      {"BHKE_EddingtonMPivot", real, "0.05", "mass", "MPivot in that ratio.", kPositive},
      {"BHKE_EddingtonMIndex", real, "2", "", "MIndex in that ratio."},
      {"BHKE_EffRhoFactor", real, "0.05", "",
       "f in the kicks' efficiency, density / (f CritOverDensity mean baryon density).", kPositive},
      {"BHKE_EffCap", real, "0.05", "", "Cap on that share of the accreted rest energy.",
       ParamRange::between(0, 1)},
      {"BHKE_InjEnergyThr", real, "5", "",
       "Kicks wait for this many times M sigma^2 / 2, of the kernel's gas and the dark matter.",
       kNotNegative},
      {"BH_DynFrictionMethod", integer, "1", "",
       "Unresolved friction from 0 nothing, 1 stars, 2 also dark matter, 3 also gas.",
       ParamRange::between(0, 3)},
      {"BH_DFBoostFactor", real, "1", "", "Multiplies that friction.", kNotNegative},
      {"BH_DFbmax", real, "20", "length", "Its largest impact parameter, physical.", kPositive},
      {"BH_DRAG", integer, "1", "",
       "Drag by the gas: 0 none, 1 by the accreted momentum, 2 as if at the Eddington cap.",
       ParamRange::between(0, 2)},
      {"BlackHoleRepositionEnabled", flag, "0", "",
       "At long steps, black holes jump to their neighbour of lowest potential."},
      {"MergeGravBound", flag, "1", "",
       "Black holes within two softenings merge only if bound; repositioned ones always do."},
      changeable({"WriteBlackHoleDetails", flag, "1", "",
                  "Write each black hole's state at each of its steps to BlackholeDetails."}),
      changeable(
          {"MaxBlackHoleDetails", real, "50", "GiB", "Largest size of a file there.", kPositive}),
  };
  return kTable;
}

Model read_model(const Setup& setup) {
  const Params& params = setup.params;
  const Universe& universe = setup.universe;
  const auto real = [&](std::string_view name) { return static_cast<float>(params.real(name)); };
  const SphScheme scheme = read_sph_scheme(setup);
  const double light_squared = std::pow(cgs::light_speed / universe.units.velocity_cm_s, 2);
  const double plummer = params.real("GravitySoftening") * universe.mean_spacing();
  const bool repositions = params.flag("BlackHoleRepositionEnabled");
  return {
      .kernel = scheme.kernel,
      .pressure_entropy = scheme.pressure_entropy,
      .neighbours = static_cast<float>(real("BlackHoleNgbFactor") * 4 * pi / 3 *
                                       scheme.kernel.norm * scheme.wanted_count),
      .radius_over_gas = std::cbrt(real("BlackHoleNgbFactor")),
      .largest_radius = real("BlackHoleMaxAccretionRadius"),
      .seeds = read_seed_masses(params),
      .least_dynamical_mass = std::max(real("SeedBHDynMass"), 0.0F),
      .accretion = read_accretion(params, universe),
      .drag = static_cast<Drag>(params.integer("BH_DRAG")),
      .light_speed_squared = light_squared,
      .heat_per_mass =
          params.real("BlackHoleFeedbackFactor") * kRadiativeEfficiency * light_squared,
      .hottest = static_cast<float>(energy_at_temperature(kHottestKelvin, universe.units)),
      .weighting = read_weighting(params),
      .kinetic = read_kinetic_mode(params, universe),
      .friction_types = read_friction_types(params),
      .friction = {universe.units.gravity(), params.real("BH_DFBoostFactor"),
                   params.real("BH_DFbmax")},
      .repositions = repositions,
      .merging = {.needs_binding = params.flag("MergeGravBound") && !repositions,
                  .distance = static_cast<float>(2 * plummer),
                  .gravity = static_cast<float>(universe.units.gravity()),
                  .softening = {static_cast<float>(1 / (Spline::kSupportPerPlummer * plummer))}}};
}

}  // namespace weft::holes
