#pragma once

#include <algorithm>
#include <numbers>

#include "tests/physics/sph_run.h"

// SPH as the papers write it, in physical units and double precision, over all pairs. Derivatives
// of the kernel are differences.
namespace weft {

// Normalised as by Dehnen and Aly (2012, MNRAS 425, 1068).
struct PaperKernel {
  const char* name;
  double support;  // in spacings
  double (*shape)(double q);

  double operator()(double r, double h) const { return shape(r / h) / (h * h * h); }
  double by_r(double r, double h) const {
    return ((*this)(r + 1e-6 * h, h) - (*this)(std::abs(r - 1e-6 * h), h)) / (2e-6 * h);
  }
  double by_h(double r, double h) const {
    return ((*this)(r, h * (1 + 1e-6)) - (*this)(r, h * (1 - 1e-6))) / (2e-6 * h);
  }
};

inline double ramp(double x, int power) {
  double product = 1;
  for (int i = 0; i < power; ++i) product *= std::max(x, 0.0);
  return product;
}

inline constexpr PaperKernel kPaperKernels[] = {
    {"cubic", 2,
     [](double q) { return 16 / std::numbers::pi * (ramp(1 - q, 3) - 4 * ramp(0.5 - q, 3)); }},
    {"quartic", 2.5,
     [](double q) {
       return 15625 / (512 * std::numbers::pi) *
              (ramp(1 - q, 4) - 5 * ramp(0.6 - q, 4) + 10 * ramp(0.2 - q, 4));
     }},
    {"quintic", 3,
     [](double q) {
       return 2187 / (40 * std::numbers::pi) *
              (ramp(1 - q, 5) - 6 * ramp(2.0 / 3 - q, 5) + 15 * ramp(1.0 / 3 - q, 5));
     }},
    {"wendland", 3,
     [](double q) { return 21 / (2 * std::numbers::pi) * ramp(1 - q, 4) * (1 + 4 * q); }}};

struct PaperScheme {
  PaperKernel kernel = kPaperKernels[2];
  bool pressure_entropy = true;
  double conduction = 0;
  double a = 1;
  double hubble = 0;
  double box = 1;
  double least_neighbours = 0;  // with fewer, the radius is held at its limit
};

class PaperSums {
 public:
  static constexpr double kIndex = 5.0 / 3;
  static constexpr double kAlpha = 0.75;

  struct Sum {
    double neighbours = 0;  // weighted
    double density = 0;
    double energy = 0;
    Vec3d acceleration = {};
    double heating = 0;  // d ln A / dt
    // The sums of the terms' sizes, against which rounding counts.
    double acceleration_scale = 0;
    double heating_scale = 0;
    size_t pairs = 0;
  };

  // Takes the radii and entropies as given.
  PaperSums(const std::vector<GasState>& gas, const PaperScheme& scheme)
      : gas_(&gas), scheme_(scheme), sums_(gas.size()), fields_(gas.size()), near_(gas.size()) {
    find_pairs();
    for (size_t i = 0; i < gas.size(); ++i) smooth(i);
    for (size_t i = 0; i < gas.size(); ++i) push(i);
  }

  const Sum& operator[](size_t i) const { return sums_[i]; }

 private:
  // Hopkins's (2013, MNRAS 428, 2840) y is the smoothed x.
  struct Fields {
    double y, pressure, grad_h, sound, balsara;
  };

  double mass(size_t i) const { return (*gas_)[i].body.mass; }
  double h(size_t i) const { return scheme_.a * (*gas_)[i].radius; }
  double x(size_t i) const { return mass(i) * (scheme_.pressure_entropy ? (*gas_)[i].entropy : 1); }
  Vec3d separation(size_t i, size_t j) const {
    return offset_between((*gas_)[i].body.position, (*gas_)[j].body.position) *
           (scheme_.a * scheme_.box);
  }
  Vec3d peculiar(size_t i, size_t j) const {
    return vec_cast<double>((*gas_)[i].body.momentum - (*gas_)[j].body.momentum) * (1 / scheme_.a);
  }

  void find_pairs() {
    for (size_t i = 0; i < near_.size(); ++i) {
      for (size_t j = 0; j <= i; ++j) {
        const Vec3d apart = separation(i, j);
        const double reach = std::max(h(i), h(j));
        if (dot(apart, apart) >= reach * reach) continue;
        near_[i].push_back(j);
        if (j < i) near_[j].push_back(i);
      }
    }
  }

  void smooth(size_t i) {
    double number = 0;
    double number_by_h = 0;
    double y_by_h = 0;
    double divergence = 0;
    Vec3d curl{};
    Sum& sum = sums_[i];
    Fields& own = fields_[i];
    for (const size_t j : near_[i]) {
      const double r = norm(separation(i, j));
      const double value = scheme_.kernel(r, h(i));
      const double by_h = scheme_.kernel.by_h(r, h(i));
      number += value;
      number_by_h += by_h;
      sum.density += mass(j) * value;
      own.y += x(j) * value;
      y_by_h += x(j) * by_h;
      if (r == 0) continue;
      const Vec3d gradient = separation(i, j) * (mass(j) * scheme_.kernel.by_r(r, h(i)) / r);
      divergence -= dot(peculiar(i, j), gradient);
      curl += cross(peculiar(i, j), gradient);
    }
    sum.neighbours = 4 * std::numbers::pi / 3 * ramp(h(i), 3) * number;
    own.pressure = std::pow(own.y * (scheme_.pressure_entropy ? 1 : (*gas_)[i].entropy), kIndex);
    sum.energy = own.pressure * x(i) / (own.y * mass(i) * (kIndex - 1));
    own.sound = std::sqrt(kIndex * (kIndex - 1) * sum.energy);
    const bool h_is_free = sum.neighbours >= scheme_.least_neighbours;
    own.grad_h = h_is_free ? y_by_h / (3 * number / h(i) + number_by_h) : 0;
    own.balsara = std::abs(divergence) /
                  (std::abs(divergence) + norm(curl) + 1e-4 * sum.density * own.sound / h(i));
  }

  void push(size_t i) {
    Sum& sum = sums_[i];
    const Fields& own = fields_[i];
    // d(total thermal energy) / d ln A of this particle, over its mass.
    double capacity = scheme_.pressure_entropy ? sum.energy / kIndex : sum.energy;
    for (const size_t j : near_[i]) {
      const Fields& other = fields_[j];
      const double r = norm(separation(i, j));
      const double shared = x(i) * x(j) / mass(i);
      const double theirs = shared * other.pressure / (other.y * other.y);
      if (scheme_.pressure_entropy) capacity += theirs * scheme_.kernel(r, h(j)) / kIndex;
      if (r == 0) continue;
      const Vec3d away = separation(i, j) * (1 / r);
      const double own_slope = scheme_.kernel.by_r(r, h(i));
      const double their_slope = scheme_.kernel.by_r(r, h(j));
      const double ours = shared * own.pressure / (own.y * own.y);
      const double pressure = ours * (1 - own.grad_h / x(j)) * own_slope +
                              theirs * (1 - other.grad_h / x(i)) * their_slope;

      // Springel (2005, MNRAS 364, 1105) for viscosity, Price (2008) for conduction.
      const double w = std::min(dot(peculiar(i, j), away) + scheme_.hubble * r, 0.0);
      const double density = (sum.density + sums_[j].density) / 2;
      const double slope = mass(j) * (own_slope + their_slope) / 2;
      const double viscous = -kAlpha / 2 * (own.sound + other.sound - 3 * w) * w / density *
                             (own.balsara + other.balsara) / 2 * slope;
      const double jump =
          (kIndex - 1) * std::abs(sum.density * sum.energy - sums_[j].density * sums_[j].energy);
      const double conducted = scheme_.conduction * std::sqrt(jump / density) *
                               (sum.energy - sums_[j].energy) * slope / density;
      sum.acceleration += away * -(pressure + viscous);
      sum.heating += viscous * w / 2 + conducted;
      sum.acceleration_scale += std::abs(pressure) + std::abs(viscous);
      sum.heating_scale += std::abs(viscous * w / 2) + std::abs(conducted) +
                           1e-2 * std::abs(slope) * ramp(own.sound, 3) / density;
    }
    sum.heating /= capacity;
    sum.heating_scale /= capacity;
    sum.pairs = near_[i].size();
  }

  const std::vector<GasState>* gas_;
  PaperScheme scheme_;
  std::vector<Sum> sums_;
  std::vector<Fields> fields_;
  std::vector<std::vector<size_t>> near_;
};

}  // namespace weft
