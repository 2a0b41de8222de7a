#include "libgadget/cosmology/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "libgadget/cosmology/relics.h"

namespace weft {
namespace {

using enum ParamType;

constexpr ParamSpec kParameters[] = {
    {"Omega0", real, kAutomatic, "",
     "Density of all matter today, over the critical one. `weft ic` needs it; a run can read it "
     "from its ICs.",
     kPositive},
    {"OmegaBaryon", real, kAutomatic, "",
     "The baryons' part of Omega0. `weft ic` needs it; a run reads it from its ICs, or takes 0.",
     kNotNegative},
    {"OmegaLambda", real, kAutomatic, "",
     "Density of the cosmological constant. `weft ic` needs it; a run can read it from its ICs.",
     kNotNegative},
    {"HubbleParam", real, kAutomatic, "100 km/s/Mpc",
     "Expansion rate today. `weft ic` needs it; a run can read it from its ICs.",
     ParamRange::above_up_to(0, 10)},
    {"Omega_fld", real, "0", "",
     "Density today of evolving dark energy, which takes the place of OmegaLambda. This and the "
     "other cosmological defaults give way to the header of a run's ICs.",
     kNotNegative},
    {"w0_fld", real, "-1", "", "Equation of state of that dark energy today."},
    {"wa_fld", real, "0", "", "Its change with time: w = w0_fld + wa_fld (1 - a)."},
    {"Omega_ur", real, "0", "", "Density today of any radiation besides photons and neutrinos.",
     kNotNegative},
    {"CMBTemperature", real, "2.7255", "K", "Temperature of the microwave background today.",
     kNotNegative},
    {"RadiationOn", flag, "1", "", "Count photons and three neutrinos in the expansion rate."},
    {"CLASS_Radiation", flag, "0", "",
     "Subtract radiation too when finding the curvature, as CLASS does."},
    {"MNue", real, "0", "eV", "Mass of the first neutrino. Massive neutrinos count in Omega0.",
     kNotNegative},
    {"MNum", real, "0", "eV", "Mass of the second neutrino.", kNotNegative},
    {"MNut", real, "0", "eV", "Mass of the third neutrino.", kNotNegative},
};

// Wide enough for a header in single precision.
bool agree(double stored, double given) {
  return std::abs(stored - given) <= 1e-6 * std::abs(stored) + 1e-12;
}

// `from_params` is the given value or else the default, if there is one. Flags count as 0 and 1.
double choose(Params& params, std::string_view name, std::optional<double> stored,
              std::optional<double> from_params) {
  if (stored && from_params && params.given(name) && !agree(*stored, *from_params)) {
    params.refuse(name, fmt::format("is {}, but the header of the particle file says {}",
                                    *from_params, *stored));
  }
  const std::optional<double> value = stored ? stored : from_params;
  if (!value) params.refuse(name, "required, since no file's header gives it");
  params.resolve(name, *value);
  return *value;
}

void check_neutrinos(const Params& params, const Cosmology& cosmology) {
  if (!cosmology.radiation_on) params.refuse("RadiationOn", "must be 1 with massive neutrinos");
  if (cosmology.cmb_temperature == 0) {
    params.refuse("CMBTemperature", "must be positive with massive neutrinos");
  }
  if (omega_cold(cosmology) > cosmology.omega_baryon) return;
  constexpr std::string_view kNames[] = {"MNue", "MNum", "MNut"};
  const auto& masses = cosmology.neutrino_masses;
  params.refuse(kNames[std::ranges::max_element(masses) - masses.begin()],
                fmt::format("the neutrinos' density of {:.4g} and OmegaBaryon use up Omega0 = {}",
                            omega_neutrino(cosmology), cosmology.omega_matter));
}

}  // namespace

ParamTable cosmology_parameters() { return kParameters; }

Cosmology resolve_cosmology(Params& params, const StoredCosmology& header) {
  const auto automatic = [&](std::string_view name, std::optional<double> stored,
                             std::optional<double> fallback = std::nullopt) {
    return choose(params, name, stored, params.given(name) ? params.real(name) : fallback);
  };
  const auto number = [&](std::string_view name, std::optional<double> stored) {
    return choose(params, name, stored, params.real(name));
  };
  const auto on_off = [&](std::string_view name, std::optional<bool> stored) {
    return choose(params, name, stored, params.flag(name)) != 0;
  };
  const Cosmology cosmology{
      .omega_matter = automatic("Omega0", header.omega_matter),
      .omega_baryon = automatic("OmegaBaryon", header.omega_baryon, 0.0),
      .omega_lambda = automatic("OmegaLambda", header.omega_lambda),
      .omega_fluid = number("Omega_fld", header.omega_fluid),
      .w0 = number("w0_fld", header.w0),
      .wa = number("wa_fld", header.wa),
      .omega_ur = number("Omega_ur", header.omega_ur),
      .hubble_param = automatic("HubbleParam", header.hubble_param),
      .cmb_temperature = number("CMBTemperature", header.cmb_temperature),
      .radiation_on = on_off("RadiationOn", header.radiation_on),
      .class_radiation = on_off("CLASS_Radiation", header.class_radiation),
      .neutrino_masses = {number("MNue", header.mass_nu_e), number("MNum", header.mass_nu_mu),
                          number("MNut", header.mass_nu_tau)}};

  if (cosmology.omega_baryon > cosmology.omega_matter) {
    params.refuse("OmegaBaryon", fmt::format("exceeds Omega0 = {}", cosmology.omega_matter));
  }
  if (cosmology.has_massive_neutrinos()) check_neutrinos(params, cosmology);
  if (cosmology.omega_fluid > 0 && !agree(cosmology.omega_lambda, 0)) {
    params.refuse("Omega_fld", fmt::format("replaces OmegaLambda, which must then be 0 but is {}",
                                           cosmology.omega_lambda));
  }
  if (cosmology.omega_fluid == 0) {
    params.mark_without_effect("w0_fld");
    params.mark_without_effect("wa_fld");
  }
  return cosmology;
}

}  // namespace weft
