#include "libgenic/eisenstein_hu.h"

#include <cmath>
#include <numbers>

namespace weft {

double eisenstein_hu_transfer(const Cosmology& cosmology, double k) {
  const double h = cosmology.hubble_param;
  const double matter = cosmology.omega_matter * h * h;
  const double baryons = cosmology.omega_baryon * h * h;
  const double fraction = baryons / matter;

  const double sound_horizon_mpc =
      44.5 * std::log(9.83 / matter) / std::sqrt(1 + 10 * std::pow(baryons, 0.75));
  const double suppression = 1 - 0.328 * std::log(431 * matter) * fraction +
                             0.38 * std::log(22.3 * matter) * fraction * fraction;
  const double shape =
      cosmology.omega_matter * h *
      (suppression + (1 - suppression) / (1 + std::pow(0.43 * k * h * sound_horizon_mpc, 4)));

  const double q = k * std::pow(cosmology.cmb_temperature / 2.7, 2) / shape;
  const double logarithm = std::log(2 * std::numbers::e + 1.8 * q);
  return logarithm / (logarithm + (14.2 + 731 / (1 + 62.5 * q)) * q * q);
}

}  // namespace weft
