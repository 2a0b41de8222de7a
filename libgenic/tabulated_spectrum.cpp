#include "libgenic/tabulated_spectrum.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "libgadget/core/error.h"

namespace weft {
namespace {

// In log10 k: lets a request at the very end of the table through.
constexpr double kRounding = 1e-12;

// Rows of zero power have no logarithm. They borrow a neighbour's to keep the spline tame.
void fill_gaps(std::vector<double>& log_power) {
  const auto first = std::ranges::find_if(log_power, [](double y) { return std::isfinite(y); });
  double last_finite = first == log_power.end() ? 0 : *first;
  for (double& value : log_power) {
    if (std::isfinite(value)) last_finite = value;
    value = last_finite;
  }
}

}  // namespace

TabulatedSpectrum::TabulatedSpectrum(const TextTable& table) : file_name_(table.file_name()) {
  if (table.columns() < 2) table.refuse(0, "expected two columns, k and P(k)");
  if (table.rows() < 3) table.refuse(table.rows() - 1, "the table ends here, short of three rows");
  const bool is_logarithmic = table.at(0, 0) < 0;
  std::vector<double> log_power;
  for (size_t row = 0; row < table.rows(); ++row) {
    const auto value = [&](size_t column) {
      return is_logarithmic ? std::pow(10, table.at(row, column)) : table.at(row, column);
    };
    const double k = value(0);
    const double power = value(1);
    if (!std::isfinite(k) || !std::isfinite(power)) {
      table.refuse(row, "too large for a log10, which the negative k of the first row announces");
    }
    if (k <= 0) table.refuse(row, "k must be positive");
    if (power < 0) table.refuse(row, "P(k) must not be negative");
    if (row > 0 && std::log10(k) <= log_k_.back()) {
      table.refuse(row, "k must be larger than in the row before");
    }
    log_k_.push_back(std::log10(k));
    log_power.push_back(std::log10(power));
    has_power_.push_back(power > 0);
  }
  fill_gaps(log_power);
  log_power_.reset(gsl_spline_alloc(gsl_interp_cspline, log_k_.size()), gsl_spline_free);
  gsl_spline_init(log_power_.get(), log_k_.data(), log_power.data(), log_k_.size());
}

double TabulatedSpectrum::k_min() const { return std::pow(10, log_k_.front()); }

double TabulatedSpectrum::k_max() const { return std::pow(10, log_k_.back()); }

void TabulatedSpectrum::require_range(double k_low, double k_high, std::string_view purpose) const {
  if (std::log10(k_low) >= log_k_.front() - kRounding &&
      std::log10(k_high) <= log_k_.back() + kRounding) {
    return;
  }
  throw InputError(
      fmt::format("{}: the table covers k = {:.4g} to {:.4g} h/Mpc, but {} needs {:.4g} to {:.4g}",
                  file_name_, k_min(), k_max(), purpose, k_low, k_high));
}

double TabulatedSpectrum::operator()(double k) const {
  const double log_k = std::clamp(std::log10(k), log_k_.front(), log_k_.back());
  if (std::abs(log_k - std::log10(k)) > 2 * kRounding) {
    throw std::out_of_range(fmt::format("k = {} lies outside {}", k, file_name_));
  }
  const size_t row = gsl_interp_bsearch(log_k_.data(), log_k, 0, log_k_.size() - 1);
  if (!has_power_[row] || !has_power_[row + 1]) return 0;
  return std::pow(10, gsl_spline_eval(log_power_.get(), log_k, nullptr));
}

}  // namespace weft
