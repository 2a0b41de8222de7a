#pragma once

#include <array>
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
  bool class_radiation = false;                // curvature closes the budget with radiation counted
  std::array<double, 3> neutrino_masses = {};  // in eV; they count in omega_matter

  bool has_massive_neutrinos() const { return neutrino_masses != std::array<double, 3>{}; }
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
  std::optional<double> mass_nu_e;
  std::optional<double> mass_nu_mu;
  std::optional<double> mass_nu_tau;
};

// The header values of a file written in this cosmology.
StoredCosmology to_stored(const Cosmology& cosmology);

}  // namespace weft
