#pragma once

#include <vector>

#include "libgadget/cosmology/background.h"
#include "libgenic/wavenumbers.h"

namespace weft {

// The parts of the matter that a species can stand for. `cold` is all but the neutrinos.
enum class Component { all, cold, cdm, baryons, neutrinos };

// The transfer functions of CLASS or CAMB at the scale factor `a`. Columns are found by the heading
// if it has a name for each of them, and otherwise by their number.
class TransferTable {
 public:
  TransferTable(TextTable table, const Background& background, double a);

  const Wavenumbers& wavenumbers() const { return wavenumbers_; }

  // The density contrast and its derivative by ln a, each over the contrast of all matter.
  FunctionOfK density(Component component) const;
  FunctionOfK velocity(Component component) const;

 private:
  // One fluid's place in the table, and its density at `a`.
  struct Fluid {
    Component component;
    double weight;
    size_t density;
    std::optional<size_t> velocity;
  };
  using Column = std::vector<double>;

  void add_fluid(Component component, double weight, const std::string& class_name);
  void add_neutrinos(const Cosmology& cosmology);
  Column mean(Component component, bool of_velocity) const;
  Column velocity_of(const Fluid& fluid) const;
  FunctionOfK over_total(Column values) const;
  void require_start_time() const;
  [[noreturn]] void refuse(std::string_view why) const;

  TextTable table_;
  Wavenumbers wavenumbers_;
  bool from_class_;  // or else in CAMB's conventions
  Background background_;
  double a_;
  std::vector<Fluid> fluids_;
};

}  // namespace weft
