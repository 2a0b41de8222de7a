#include "libgenic/tabulated_spectrum.h"

#include <algorithm>
#include <cmath>

namespace weft {
namespace {

// Of k and of P.
std::pair<size_t, size_t> find_columns(const TextTable& table) {
  if (table.columns() < 2) table.refuse(0, "expected two columns, k and P(k)");
  if (table.find({"d_cdm", "CDM", "-T_cdm/k2"})) {
    table.refuse(0, "by its heading this is a table of transfer functions, not a power spectrum");
  }
  const auto k = find_wavenumber_column(table);
  const auto power = table.find({"P", "P(k)", "Pk"});
  if (k && power) return {*k, *power};
  return {0, 1};
}

std::vector<double> plain_values(const TextTable& table, size_t column) {
  std::vector<double> values = table.column(column);
  if (table.at(0, find_columns(table).first) >= 0) return values;
  for (size_t row = 0; row < values.size(); ++row) {
    values[row] = std::pow(10, values[row]);
    if (std::isfinite(values[row])) continue;
    table.refuse(row, "too large for a log10, which the negative k of the first row announces");
  }
  return values;
}

// Rows of zero power have no logarithm. They borrow a neighbour's to keep the spline tame.
std::vector<double> logarithms(std::vector<double> power) {
  const auto first = std::ranges::find_if(power, [](double value) { return value > 0; });
  double last_positive = first == power.end() ? 1 : *first;
  for (double& value : power) {
    if (value > 0) last_positive = value;
    value = std::log10(last_positive);
  }
  return power;
}

}  // namespace

TabulatedSpectrum::TabulatedSpectrum(const TextTable& table)
    : wavenumbers_(table, plain_values(table, find_columns(table).first)),
      power_(plain_values(table, find_columns(table).second)),
      log_power_(wavenumbers_.spline(logarithms(power_))) {
  for (size_t row = 0; row < power_.size(); ++row) {
    if (power_[row] < 0) table.refuse(row, "P(k) must not be negative");
  }
}

double TabulatedSpectrum::operator()(double k) const {
  const size_t row = wavenumbers_.row_below(k);
  return power_[row] == 0 || power_[row + 1] == 0 ? 0 : std::pow(10, log_power_(k));
}

}  // namespace weft
