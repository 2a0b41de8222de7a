#pragma once

#include <vector>

#include "libgenic/wavenumbers.h"

namespace weft {

// P(k) from a CLASS or CAMB table: k in h/Mpc and P in (Mpc/h)^3, or their log10 if the first k is
// negative. They are the first two columns, unless a heading names others. A natural cubic spline
// joins the logarithms.
class TabulatedSpectrum {
 public:
  explicit TabulatedSpectrum(const TextTable& table);

  const Wavenumbers& wavenumbers() const { return wavenumbers_; }

  // Zero between a row of zero power and its neighbours. k must lie inside the table.
  double operator()(double k) const;

 private:
  Wavenumbers wavenumbers_;
  std::vector<double> power_;
  FunctionOfK log_power_;
};

}  // namespace weft
