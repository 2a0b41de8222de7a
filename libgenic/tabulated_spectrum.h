#pragma once

#include <gsl/gsl_spline.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "libgenic/text_table.h"

namespace weft {

// P(k) from the first two columns of a CLASS or CAMB table: k in h/Mpc and P in (Mpc/h)^3, or
// their log10 if the first k is negative. A natural cubic spline joins the logarithms.
class TabulatedSpectrum {
 public:
  explicit TabulatedSpectrum(const TextTable& table);

  double k_min() const;
  double k_max() const;
  // Refuses a table that does not reach from k_low to k_high, which `purpose` needs.
  void require_range(double k_low, double k_high, std::string_view purpose) const;

  // Zero between a row of zero power and its neighbours. k must lie inside the table.
  double operator()(double k) const;

 private:
  std::string file_name_;
  std::vector<double> log_k_;
  std::vector<bool> has_power_;
  std::shared_ptr<gsl_spline> log_power_;
};

}  // namespace weft
