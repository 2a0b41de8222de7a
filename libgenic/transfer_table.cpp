#include "libgenic/transfer_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "libgadget/core/error.h"
#include "libgadget/cosmology/relics.h"

namespace weft {
namespace {

using Names = std::vector<std::string>;

// Synchronous gauge, with velocities and the extra metric columns.
Names class_layout(size_t massive, bool has_fluid) {
  Names names{"k"};
  for (const std::string kind : {"d_", "t_"}) {
    names.insert(names.end(), {kind + "g", kind + "b"});
    if (kind == "d_") names.emplace_back("d_cdm");
    if (has_fluid) names.push_back(kind + "fld");
    names.push_back(kind + "ur");
    for (size_t i = 0; i < massive; ++i) names.push_back(fmt::format("{}ncdm[{}]", kind, i));
    names.push_back(kind + "tot");
    if (kind == "d_") names.insert(names.end(), {"phi", "psi", "h", "h_prime", "eta", "eta_prime"});
  }
  return names;
}

TextTable with_names(TextTable table, const Cosmology& cosmology) {
  if (find_wavenumber_column(table)) return table;
  const size_t count = table.columns();
  // CLASS's densities are negative, and CAMB's positive.
  if ((count == 7 || count == 13) && table.at(0, 1) >= 0) {
    Names names{"k/h",   "CDM",      "baryon", "photon", "nu",  "mass_nu", "total",
                "no_nu", "total_de", "Weyl",   "v_CDM",  "v_b", "v_b-v_c"};
    names.resize(count);
    table.name_columns(names);
  } else if (count >= 16 && count <= 24 && count % 2 == 0) {
    const bool has_fluid = count == 24 || (count > 16 && cosmology.omega_fluid > 0);
    table.name_columns(class_layout((count - 16) / 2 - (has_fluid ? 1 : 0), has_fluid));
  } else {
    table.refuse(
        0, fmt::format("no heading names these {} columns, and they are neither CAMB's 7 or 13 "
                       "nor CLASS's 16, 18, 20, 22 or 24",
                       count));
  }
  return table;
}

bool belongs_to(Component fluid, Component whole) {
  return whole == fluid || whole == Component::all ||
         (whole == Component::cold && fluid != Component::neutrinos);
}

}  // namespace

TransferTable::TransferTable(TextTable table, const Background& background, double a)
    : table_(with_names(std::move(table), background.cosmology())),
      wavenumbers_(table_, table_.column(find_wavenumber_column(table_).value_or(0))),
      from_class_(table_.find({"d_cdm", "d_b"})),
      background_(background),
      a_(a) {
  const Cosmology& cosmology = background.cosmology();
  add_fluid(Component::cdm, omega_cold(cosmology) - cosmology.omega_baryon, "cdm");
  add_fluid(Component::baryons, cosmology.omega_baryon, "b");
  if (cosmology.has_massive_neutrinos()) add_neutrinos(cosmology);
}

void TransferTable::add_fluid(Component component, double weight, const std::string& class_name) {
  if (weight == 0) return;
  // CAMB's own names, then those of CLASS with format = camb.
  Names density{"mass_nu", "-T_ncdm/k2"};
  Names velocity{"v_mass_nu"};
  if (from_class_) {
    density = {"d_" + class_name};
    velocity = {"t_" + class_name};
  } else if (component == Component::cdm) {
    density = {"CDM", "-T_cdm/k2"};
    velocity = {"v_CDM"};
  } else if (component == Component::baryons) {
    density = {"baryon", "-T_b/k2"};
    velocity = {"v_b"};
  }
  const auto column = table_.find(density);
  if (!column) refuse(fmt::format("has no column {}", density[0]));
  fluids_.push_back({component, weight, *column, table_.find(velocity)});
}

// A table has a column for each of the three, for each that has a mass, or for each distinct mass;
// or one for all.
void TransferTable::add_neutrinos(const Cosmology& cosmology) {
  const auto name = [](size_t index) { return fmt::format("ncdm[{}]", index); };
  size_t columns = 0;
  while (table_.find({"d_" + name(columns)})) ++columns;
  std::vector<double> masses(cosmology.neutrino_masses.begin(), cosmology.neutrino_masses.end());
  if (masses.size() > columns) std::erase(masses, 0.0);
  std::vector<double> listed = masses;
  if (listed.size() > columns) {
    if (listed.back() == listed.front()) listed.resize(std::min<size_t>(listed.size(), 2));
    listed.erase(std::unique(listed.begin(), listed.end()), listed.end());
  }
  if (columns > 1 && listed.size() != columns) {
    refuse(fmt::format("has {} kinds of massive neutrinos, unlike MNue, MNum and MNut", columns));
  }
  for (const double mass : masses) {
    if (mass == 0) continue;
    const size_t index = columns > 1 ? std::ranges::find(listed, mass) - listed.begin() : 0;
    add_fluid(Component::neutrinos, neutrino_density(cosmology, mass, a_) * std::pow(a_, 3),
              name(index));
  }
}

// CLASS gives the divergence theta, by which the contrast changes as -theta - h' / 2 in conformal
// time (Ma and Bertschinger 1995). Only in synchronous gauge does it leave out the CDM's, which is
// 0.
TransferTable::Column TransferTable::velocity_of(const Fluid& fluid) const {
  const bool is_synchronous = from_class_ && !table_.find({"t_cdm"});
  const auto metric = table_.find({"h_prime"});
  const bool is_at_rest = is_synchronous && fluid.component == Component::cdm;
  if ((!fluid.velocity && !is_at_rest) || (is_synchronous && !metric)) {
    refuse(fmt::format(
        "lacks the velocities of {}; {}, or set ScaleDepVelocity = 0",
        fluid.component == Component::neutrinos ? "neutrinos" : "CDM and baryons",
        from_class_ ? "run CLASS with output = dTk, vTk and extra_metric_transfer_functions = yes"
                    : "make it with `weft-tools camb`"));
  }
  Column values = fluid.velocity ? table_.column(*fluid.velocity) : Column(table_.rows());
  if (!from_class_) return values;
  const double conformal_hubble_per_mpc = a_ * background_.hubble_ratio(a_) *
                                          background_.cosmology().hubble_param * cgs::hubble_100 *
                                          cgs::megaparsec / cgs::light_speed;
  for (size_t row = 0; row < values.size(); ++row) {
    if (is_synchronous && metric) values[row] += table_.at(row, *metric) / 2;
    values[row] /= -conformal_hubble_per_mpc;
  }
  return values;
}

TransferTable::Column TransferTable::mean(Component component, bool of_velocity) const {
  Column sum(table_.rows());
  double weights = 0;
  for (const Fluid& fluid : fluids_) {
    if (!belongs_to(fluid.component, component)) continue;
    const Column values = of_velocity ? velocity_of(fluid) : table_.column(fluid.density);
    for (size_t row = 0; row < sum.size(); ++row) sum[row] += fluid.weight * values[row];
    weights += fluid.weight;
  }
  for (double& value : sum) value /= weights;
  return sum;
}

FunctionOfK TransferTable::over_total(Column values) const {
  const Column total = mean(Component::all, false);
  for (size_t row = 0; row < values.size(); ++row) {
    values[row] = total[row] == 0 ? 0 : values[row] / total[row];
    if (!std::isfinite(values[row])) table_.refuse(row, "these numbers have no finite ratio");
  }
  return wavenumbers_.spline(values);
}

FunctionOfK TransferTable::density(Component component) const {
  return over_total(mean(component, false));
}

FunctionOfK TransferTable::velocity(Component component) const {
  require_start_time();
  return over_total(mean(component, true));
}

// Headings do not tell a table's redshift reliably, but its velocities do.
void TransferTable::require_start_time() const {
  constexpr double kLongWave = 0.01;
  constexpr double kAllowedFactor = 1.25;
  constexpr double kBaryonsAreFreeFrom = 1.0 / 300;
  const WavenumberRange range = wavenumbers_.range();
  if (a_ < kBaryonsAreFreeFrom || range.low > kLongWave || range.high < kLongWave) return;
  const size_t row = wavenumbers_.row_below(kLongWave);
  const double rate = mean(Component::cold, true)[row] / mean(Component::cold, false)[row];
  const double expected = background_.growth_rate(a_);
  if (rate > expected * kAllowedFactor || rate < expected / kAllowedFactor) {
    refuse(
        fmt::format("is not for Redshift = {:g} in this cosmology: its velocities give long waves "
                    "the growth rate {:.3g}, not {:.3g}",
                    1 / a_ - 1, rate, expected));
  }
}

void TransferTable::refuse(std::string_view why) const {
  throw InputError(fmt::format("{}: {}", table_.file_name(), why));
}

}  // namespace weft
