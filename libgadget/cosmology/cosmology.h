#pragma once

#include <optional>

namespace weft {

// Densities are today's, over the critical one. Curvature is what they leave over.
struct Cosmology {
  double omega_matter = 0;
  double omega_baryon = 0;
  double omega_lambda = 0;
  double omega_fluid = 0;  // dark energy with w(a) = w0 + wa (1 - a)
  double w0 = -1;
  double wa = 0;
  double omega_ur = 0;  // radiation beyond photons and three neutrinos
  double hubble_param = 0;
  double cmb_temperature = 2.7255;
  bool radiation_on = true;
  bool class_radiation = false;  // curvature closes the budget with radiation counted

  bool operator==(const Cosmology&) const = default;
};

// What the header of a file says about its cosmology.
struct StoredCosmology {
  std::optional<double> omega_matter;
  std::optional<double> omega_baryon;
  std::optional<double> omega_lambda;
  std::optional<double> omega_fluid;
  std::optional<double> w0;
  std::optional<double> wa;
  std::optional<double> omega_ur;
  std::optional<double> hubble_param;
  std::optional<double> cmb_temperature;
  std::optional<bool> radiation_on;
  std::optional<bool> class_radiation;
};

// The header values of a file written in this cosmology.
StoredCosmology to_stored(const Cosmology& cosmology);

}  // namespace weft
