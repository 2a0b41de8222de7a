#pragma once

#include <optional>
#include <string_view>

#include "libgadget/core/lanes.h"

namespace weft {

// W(r, h) = norm w(r / h) / h^3, where h is the whole support. The B-splines (Price 2012, J.
// Comput. Phys. 231, 759) and Wendland's C2 (Dehnen and Aly 2012, MNRAS 425, 1068) are all sums of
// three polynomials in how far r / h falls short of a knot, so one code without branches serves
// them.
class SmoothingKernel {
 public:
  // "cubic", "quartic", "quintic" or "wendland".
  static std::optional<SmoothingKernel> named(std::string_view name);

  template <class Real>
  struct Shape {
    Real value;
    Real slope;
  };

  template <class Real>
  WEFT_HD Shape<Real> operator()(Real q) const {
    Shape<Real> shape{};
    WEFT_UNROLL
    for (const Term& term : terms_) {
      const Real t = not_negative_share(term.knot - q);
      const Real t2 = t * t;
      shape.value += t2 * t * (term.value[0] + t * (term.value[1] + t * term.value[2]));
      shape.slope += t2 * (term.slope[0] + t * (term.slope[1] + t * term.slope[2]));
    }
    return shape;
  }

  float norm = 0;
  float support = 0;  // in particle spacings, at DensityResolutionEta = 1

 private:
  struct Term {
    float knot;
    float value[3];  // of t^3, t^4 and t^5
    float slope[3];  // of t^2, t^3 and t^4
  };

  void add_power(int term, double knot, int power, double factor);

  Term terms_[3] = {};
};

}  // namespace weft
