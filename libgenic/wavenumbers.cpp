#include "libgenic/wavenumbers.h"

#include <fmt/format.h>
#include <gsl/gsl_spline.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>

#include "libgadget/core/error.h"

namespace weft {
namespace {

// In log10 k: lets a request at the very end of the table through.
constexpr double kRounding = 1e-12;

}  // namespace

std::optional<size_t> find_wavenumber_column(const TextTable& table) {
  const auto column = table.find({"k", "k/h"});
  if (column && table.unit(*column).find("1/Mpc") != std::string::npos) {
    throw InputError(fmt::format("{}: k is in 1/Mpc, but must be in h/Mpc", table.file_name()));
  }
  return column;
}

Wavenumbers::Wavenumbers(const TextTable& table, const std::vector<double>& k)
    : file_name_(table.file_name()) {
  if (k.size() < 3) table.refuse(k.size() - 1, "the table ends here, short of three rows");
  for (size_t row = 0; row < k.size(); ++row) {
    if (k[row] <= 0) table.refuse(row, "k must be positive");
    if (row > 0 && std::log10(k[row]) <= log_k_.back()) {
      table.refuse(row, "k must be larger than in the row before");
    }
    log_k_.push_back(std::log10(k[row]));
  }
}

WavenumberRange Wavenumbers::range() const {
  return {std::pow(10, log_k_.front()), std::pow(10, log_k_.back())};
}

void Wavenumbers::require_range(WavenumberRange needed, std::string_view purpose) const {
  if (std::log10(needed.low) >= log_k_.front() - kRounding &&
      std::log10(needed.high) <= log_k_.back() + kRounding) {
    return;
  }
  throw InputError(
      fmt::format("{}: the table covers k = {:.4g} to {:.4g} h/Mpc, but {} needs {:.4g} to {:.4g}",
                  file_name_, range().low, range().high, purpose, needed.low, needed.high));
}

double Wavenumbers::log_inside(double k) const {
  const double log_k = std::log10(k);
  const double inside = std::clamp(log_k, log_k_.front(), log_k_.back());
  if (std::abs(inside - log_k) > 2 * kRounding) {
    throw std::out_of_range(fmt::format("k = {} lies outside {}", k, file_name_));
  }
  return inside;
}

size_t Wavenumbers::row_below(double k) const {
  return gsl_interp_bsearch(log_k_.data(), log_inside(k), 0, log_k_.size() - 1);
}

FunctionOfK Wavenumbers::spline(const std::vector<double>& values) const {
  const std::shared_ptr<gsl_spline> curve(gsl_spline_alloc(gsl_interp_cspline, log_k_.size()),
                                          gsl_spline_free);
  gsl_spline_init(curve.get(), log_k_.data(), values.data(), log_k_.size());
  return [curve, rows = *this](double k) {
    return gsl_spline_eval(curve.get(), rows.log_inside(k), nullptr);
  };
}

}  // namespace weft
