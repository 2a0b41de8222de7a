#pragma once

#include "libgadget/core/units.h"
#include "libgadget/cosmology/cosmology.h"

namespace weft {

// The expansion history and linear growth, in code units.
class Background {
 public:
  // Refuses a universe that stops expanding before a = 1, or before `a_end` if that is later.
  Background(const Cosmology& cosmology, const Units& units, double a_end = 1);

  const Cosmology& cosmology() const { return cosmology_; }

  double hubble(double a) const;
  // H / H0.
  double hubble_ratio(double a) const { return hubble(a) / hubble_today_; }

  // The growing mode D, 1 at a = 1, and dln D / dln a. Each call integrates from early times.
  // Neutrinos and dark energy count as smooth.
  double growth(double a) const;
  double growth_rate(double a) const;

  // The second-order mode of Lagrangian perturbation theory: D2 / D^2, which is near -3/7, and
  // dln D2 / dln a.
  struct SecondOrder {
    double ratio;
    double rate;
  };
  SecondOrder second_order_growth(double a) const;

  // The integrals of da / (a^3 H) and da / (a^2 H). An interval is given by its length, which a
  // difference of two times would round away.
  double drift_factor(double log_a_begin, double log_a_length) const;
  double kick_factor(double log_a_begin, double log_a_length) const;

 private:
  struct GrowingMode {
    double amplitude;  // not normalised
    double rate;
    SecondOrder second_order;
  };

  double hubble_ratio_squared(double a) const;
  void require_expansion(double a_end) const;
  GrowingMode growing_mode(double a) const;

  Cosmology cosmology_;
  double hubble_today_;
  double omega_cold_;
  double omega_radiation_;  // without the neutrinos, if any of them has a mass
  double omega_curvature_;
  double amplitude_today_ = 1;
};

}  // namespace weft
