#include "libgadget/cosmology/relics.h"

#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <numbers>

#include "libgadget/core/units.h"

namespace weft {
namespace {

// Electron-positron annihilation heats the neutrinos a little too.
double neutrino_temperature_ratio() { return 1.00328 * std::cbrt(4.0 / 11.0); }

// The energy of a Fermi-Dirac gas over that of a massless one, for a mass in units of kT.
double energy_gain(double mass) {
  if (mass == 0) return 1;
  constexpr double kPanelEdges[] = {0, 1, 4, 12, 36};
  double sum = 0;
  for (size_t i = 1; i < std::size(kPanelEdges); ++i) {
    sum += boost::math::quadrature::gauss<double, 10>::integrate(
        [&](double q) { return q * q * std::sqrt(q * q + mass * mass) / (std::exp(q) + 1); },
        kPanelEdges[i - 1], kPanelEdges[i]);
  }
  return sum * 120 / (7 * std::pow(std::numbers::pi, 4));
}

}  // namespace

double photon_density_today(const Cosmology& cosmology) {
  constexpr double kStefanBoltzmann = 5.670373e-5;
  const double critical_g_cm3 =
      Units{.length_cm = 1, .mass_g = 1, .velocity_cm_s = 1}.critical_density() *
      std::pow(cosmology.hubble_param, 2);
  return 4 * kStefanBoltzmann * std::pow(cosmology.cmb_temperature, 4) /
         std::pow(cgs::light_speed, 3) / critical_g_cm3;
}

double neutrino_temperature_today(const Cosmology& cosmology) {
  constexpr double kEvPerKelvin = 8.617333e-5;
  return kEvPerKelvin * neutrino_temperature_ratio() * cosmology.cmb_temperature;
}

double neutrino_density(const Cosmology& cosmology, double mass, double a) {
  if (cosmology.cmb_temperature == 0) return 0;
  return photon_density_today(cosmology) * (7.0 / 8.0) *
         std::pow(neutrino_temperature_ratio() / a, 4) *
         energy_gain(mass * a / neutrino_temperature_today(cosmology));
}

double neutrino_density(const Cosmology& cosmology, double a) {
  double sum = 0;
  for (const double mass : cosmology.neutrino_masses) sum += neutrino_density(cosmology, mass, a);
  return sum;
}

double omega_neutrino(const Cosmology& cosmology) {
  return cosmology.has_massive_neutrinos() ? neutrino_density(cosmology, 1) : 0;
}

double omega_cold(const Cosmology& cosmology) {
  return cosmology.omega_matter - omega_neutrino(cosmology);
}

}  // namespace weft
