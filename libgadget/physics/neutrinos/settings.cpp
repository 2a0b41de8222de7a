#include "libgadget/physics/neutrinos/settings.h"

#include <boost/math/tools/roots.hpp>
#include <cmath>

#include "libgadget/cosmology/relics.h"
#include "libgadget/particles/kernels.h"

namespace weft {
namespace {

constexpr double kKilometre = 1e5;

// In km/s, for a share of the neutrinos' mass.
double speed_of_share(const Cosmology& cosmology, double share) {
  const auto excess = [&](double speed) { return slow_neutrino_share(cosmology, speed) - share; };
  if (excess(cgs::light_speed) <= 0) return cgs::light_speed / kKilometre;
  return boost::math::tools::bisect(excess, 0.0, cgs::light_speed,
                                    boost::math::tools::eps_tolerance<double>(24))
             .first /
         kKilometre;
}

// `share` is that of the neutrinos' mass which the particles hold.
void check_hybrid(const Params& params, const Cosmology& cosmology, double share, double speed) {
  constexpr double kAllowedMismatch = 0.01;
  if (share == 0) {
    params.refuse("HybridNeutrinosOn", "needs neutrino particles; make them with NgridNu");
  }
  const double expected = slow_neutrino_share(cosmology, speed);
  if (std::abs(share - expected) <= kAllowedMismatch * expected) return;
  params.refuse("Vcrit", fmt::format("{:.3g}% of the neutrinos are slower than {:g} km/s, but the "
                                     "particles hold {:.3g}%, as with Max_nuvel = {:.4g}",
                                     100 * expected, speed / kKilometre, 100 * share,
                                     speed_of_share(cosmology, share)));
}

}  // namespace

ParamTable neutrino_parameters() {
  static constexpr ParamSpec kTable[] = {
      {"MassiveNuLinRespOn", ParamType::flag, "0", "",
       "The massive neutrinos answer the matter's gravity linearly, on the mesh."},
      {"HybridNeutrinosOn", ParamType::flag, "0", "",
       "With linear response, particles take the place of the slow neutrinos from NuPartTime on."},
      {"Vcrit", ParamType::real, "500", "km/s",
       "Thermal speed today that divides the two; the Max_nuvel of the initial conditions.",
       kNotNegative},
      {"NuPartTime", ParamType::real, "0.3333333", "",
       "Scale factor before which the hybrid's particles feel gravity, but exert none.",
       kNotNegative},
  };
  return kTable;
}

NeutrinoSettings::NeutrinoSettings(Params& params, const Universe& universe) {
  if (universe.expands && universe.background.cosmology().has_massive_neutrinos()) {
    responds = params.flag("MassiveNuLinRespOn");
    is_hybrid = params.flag("HybridNeutrinosOn");
  } else {
    params.mark_without_effect("MassiveNuLinRespOn");
    params.mark_without_effect("HybridNeutrinosOn");
  }
  if (is_hybrid && !responds) params.refuse("HybridNeutrinosOn", "needs MassiveNuLinRespOn = 1");
  if (responds && !params.flag("GravityOn")) {
    params.refuse("MassiveNuLinRespOn", "needs GravityOn = 1");
  }
  if (is_hybrid) {
    critical_speed_cm_s = params.real("Vcrit") * kKilometre;
    particle_time = params.real("NuPartTime");
  } else {
    params.mark_without_effect("Vcrit");
    params.mark_without_effect("NuPartTime");
  }
}

double omega_without_particles(Context& context, Params& params, const Universe& universe,
                               Particles& particles) {
  const Cosmology& cosmology = universe.background.cosmology();
  if (!cosmology.has_massive_neutrinos()) return 0;
  const NeutrinoSettings settings(params, universe);
  const double all = omega_neutrino(cosmology);
  const double held = context.comm.sum(context.device.reduce(
                          particles.size(), WeighType{particles.view(), ParticleType::neutrino})) /
                      universe.critical_mass();
  if (settings.is_hybrid) {
    check_hybrid(params, cosmology, held / all, settings.critical_speed_cm_s);
  } else if (settings.responds && held > 0) {
    params.refuse("MassiveNuLinRespOn",
                  "would count the neutrino particles' mass twice; set it to 0, or "
                  "HybridNeutrinosOn to 1");
  }
  if (settings.responds) return all - held;

  const double allowed = kAllowedMassMismatch * cosmology.omega_matter;
  const double missing = cosmology.omega_matter - universe.total_mass / universe.critical_mass();
  if (missing <= allowed || std::abs(missing - (all - held)) > allowed) return 0;
  params.refuse("MassiveNuLinRespOn",
                held == 0
                    ? "must be 1, since Omega0 counts massive neutrinos that have no particles"
                    : fmt::format("must be 1, with HybridNeutrinosOn = 1, since particles hold "
                                  "only {:.3g}% of the neutrinos' mass; or make them with a "
                                  "higher Max_nuvel",
                                  100 * held / all));
}

}  // namespace weft
