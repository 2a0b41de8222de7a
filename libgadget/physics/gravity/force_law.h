#pragma once

#include <cmath>

#include "libgadget/core/lanes.h"
#include "libgadget/core/vec3.h"

// Each mass is screened by an opposite one of density (1 - r^2)^3, with r in units of the reach.
// The pair then has no field beyond the reach, and the mesh carries the field of the screen.
namespace weft {

// The screen's force over r, which is 1 at the reach.
template <class Real>
WEFT_HD Real screen_force(Real r2) {
  return 105.0F / 16 + r2 * (-189.0F / 16 + r2 * (135.0F / 16 + r2 * (-35.0F / 16)));
}

// The depth of its potential, also 1 at the reach.
template <class Real>
WEFT_HD Real screen_potential(Real r2) {
  return 315.0F / 128 +
         r2 * (-105.0F / 32 + r2 * (189.0F / 64 + r2 * (-45.0F / 32 + r2 * (35.0F / 128))));
}

// The mean of r^2 over the screen.
inline constexpr double kScreenMeanSquare = 3.0 / 11;

// The screen's Fourier transform, 945 j4(x) / x^4.
WEFT_HD double screen_transform(double x) {
  const double x2 = x * x;
  if (x < 0.5) return 1 - x2 / 22 * (1 - x2 / 52 * (1 - x2 / 90));
  const double j4 =
      ((105 - 45 * x2 + x2 * x2) * std::sin(x) / x - (105 - 10 * x2) * std::cos(x)) / (x2 * x2);
  return 945 * j4 / (x2 * x2);
}

// A mass spread as the cubic spline of Monaghan and Lattanzio (1985).
struct Spline {
  static constexpr double kSupportPerPlummer = 2.8;
  // The depth of the potential at the centre, times the support.
  static constexpr double kCentralDepth = 2.8;

  float inverse_support;

  template <class Real>
  WEFT_HD Real force_over_r(Real r, Real inverse_r3) const {
    const Real u = r * inverse_support;
    const float scale = inverse_support * inverse_support * inverse_support;
    const Real inner = scale * (32.0F / 3) + u * u * (scale * 32 * u - scale * 38.4F);
    const Real outer = scale * (64.0F / 3) +
                       u * (scale * -48 + u * (scale * 38.4F + u * (scale * (-32.0F / 3)))) -
                       inverse_r3 * (1.0F / 15);
    const Real softened = u < 0.5F ? inner : outer;
    return u < 1 ? softened : inverse_r3;
  }

  template <class Real>
  WEFT_HD Real depth(Real r, Real inverse_r) const {
    const Real u = r * inverse_support;
    const Real inner = inverse_support * (2.8F - u * u * (16.0F / 3 + u * u * (6.4F * u - 9.6F)));
    const Real outer =
        inverse_support * (3.2F - u * u * (32.0F / 3 + u * (-16 + u * (9.6F - u * (32.0F / 15))))) -
        inverse_r * (1.0F / 15);
    const Real softened = u < 0.5F ? inner : outer;
    return u < 1 ? softened : inverse_r;
  }
};

}  // namespace weft
