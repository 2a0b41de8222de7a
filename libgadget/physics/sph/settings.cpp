#include "libgadget/physics/sph/settings.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <numbers>

namespace weft {

ParamTable sph_parameters() {
  using enum ParamType;
  static constexpr ParamSpec kTable[] = {
      {"HydroOn", flag, "1", "",
       "Gas feels pressure and viscosity; without, it only has a density."},
      {"DensityIndependentSphOn", flag, "1", "", "Pressure-entropy SPH; 0 is density-entropy."},
      {"DensityKernelType", text, "quintic", "",
       "cubic, quartic, quintic or wendland (C2), with 34, 65, 113 and 113 neighbours."},
      {"DensityResolutionEta", real, "1", "",
       "Scales the kernel's radius, so its cube scales the neighbours.",
       ParamRange::between(0.75, 4)},
      {"MaxNumNgbDeviation", real, "2", "", "Tolerance on the weighted number of neighbours.",
       kPositive},
      {"MinGasHsmlFractional", real, "0", "softenings", "Least radius of the kernel.",
       kNotNegative},
      {"DensityContrastLimit", real, "100", "",
       "Damps the grad-h term of gas this many times colder than its neighbours; 0 never does, and "
       "below 0 there is no such term."},
      {"InitGasTemp", real, kAutomatic, "K",
       "Of gas that has no internal energy in the file; automatically the CMB's.", kPositive},
      {"ArtBulkViscConst", real, "0.75", "", "Strength of the artificial viscosity.", kNotNegative},
      {"TimeDependentViscosityOn", flag, "0", "",
       "Viscosity rises to 2.5 times that strength in shocks, and decays to a tenth of it "
       "elsewhere."},
      {"ArtCondConst", real, "0", "", "Strength of the artificial conduction, such as 1.",
       kNotNegative},
      {"CourantFac", real, "0.15", "",
       "C in dt = 2 C radius / signal speed. Conduction or more viscosity shortens that.",
       ParamRange::above_up_to(0, 1)},
      {"TimestepLimiterOn", flag, "1", "",
       "Shocks wake the gas ahead of them; blast waves come out wrong without."},
  };
  return kTable;
}

SphScheme read_sph_scheme(const Setup& setup) {
  const Params& params = setup.params;
  const auto kernel =
      SmoothingKernel::named(boost::to_lower_copy(params.text("DensityKernelType")));
  if (!kernel) params.refuse("DensityKernelType", "must be cubic, quartic, quintic or wendland");
  const auto real = [&](std::string_view name) { return static_cast<float>(params.real(name)); };

  // The weighted number of neighbours is this times the sum of w.
  const double neighbours_per_count = 4 * std::numbers::pi / 3 * kernel->norm;
  const double wanted =
      std::pow(kernel->support * params.real("DensityResolutionEta"), 3) / kernel->norm;
  const double tolerance = params.real("MaxNumNgbDeviation") / neighbours_per_count;
  if (wanted - tolerance <= (*kernel)(0.0F).value) {
    params.refuse("MaxNumNgbDeviation", "would let a particle be its own only neighbour");
  }
  const double box = setup.universe.box;
  const double least_radius =
      std::max(params.real("MinGasHsmlFractional") * params.real("GravitySoftening") *
                   setup.universe.mean_spacing(),
               16 * box / kQuantaPerBox);
  if (least_radius > box / 4)
    params.refuse("MinGasHsmlFractional", "spreads a particle over more than half the box");

  const float contrast = real("DensityContrastLimit");
  const float viscosity = real("ArtBulkViscConst");
  const bool varies = params.flag("TimeDependentViscosityOn");
  const float most_viscosity = varies ? 2.5F * viscosity : viscosity;
  // A shock's error in energy goes as the dissipation times the step squared.
  const float dissipation = std::max((most_viscosity + 2 * real("ArtCondConst")) / 0.75F, 1.0F);
  return {
      .kernel = *kernel,
      .pressure_entropy = params.flag("DensityIndependentSphOn"),
      .wanted_count = static_cast<float>(wanted),
      .count_tolerance = static_cast<float>(tolerance),
      .least_radius = static_cast<float>(least_radius),
      .contrast_limit = contrast == 0 ? INFINITY : std::max(contrast, 0.0F),
      .viscosity = most_viscosity,
      .least_viscosity = varies ? 0.1F * viscosity : viscosity,
      .conduction = real("ArtCondConst"),
      // Gravity holds up jumps in pressure that must not be smoothed away (Wadsley et al. 2008).
      .conducts_by_flow = params.flag("GravityOn"),
      .steps_per_crossing = std::sqrt(dissipation) / (2 * real("CourantFac")),
      .limits_steps = params.flag("TimestepLimiterOn")};
}

}  // namespace weft
