#pragma once

#include "libgadget/core/lanes.h"
#include "libgadget/core/position.h"
#include "libgadget/mesh/pencils.h"
#include "libgadget/mesh/rows.h"

namespace weft {

struct ShiftAlongSight {
  View<Position> position;
  View<const Vec3f> momentum;
  int axis;
  double quanta_per_momentum;

  WEFT_HD void operator()(size_t i) const {
    Vec3d shift;
    shift[axis] = momentum[i][axis] * quanta_per_momentum;
    position[i] += wrap_quanta(shift);
  }
};

WEFT_HD Complex product(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Of one component of a wave vector.
struct AxisCorrection {
  Complex half_cell_phase;
  float inverse_window;
};

// Divides by the cloud's transform. Averaging with a mesh that is half a cell off cancels the odd
// aliases (Sefusatti et al. 2016, MNRAS 460, 3624).
struct CorrectModes {
  Pencils own;
  View<const AxisCorrection> axis;
  View<const Complex> interlaced;  // may be empty
  View<Complex> modes;

  WEFT_HD void operator()(RowShare share) const {
    const AxisCorrection x = axis[share.row / own.x_count];
    const AxisCorrection y = axis[own.first_x + share.row % own.x_count];
    const Complex phase = product(x.half_cell_phase, y.half_cell_phase);
    const float factor = x.inverse_window * y.inverse_window * (interlaced.empty() ? 1 : 0.5F);
    for (int z = share.first; z < own.z_count; z += share.step) {
      const size_t i = size_t{share.row} * own.z_count + z;
      const AxisCorrection along = axis[own.first_z + z];
      const Complex other = interlaced.empty()
                                ? Complex{}
                                : product(interlaced[i], product(phase, along.half_cell_phase));
      const float scale = factor * along.inverse_window;
      modes[i] = {(modes[i].re + other.re) * scale, (modes[i].im + other.im) * scale};
    }
  }
};

struct ShellSums {
  double modes;
  double wave_number;  // in fundamentals
  double power[3];     // times the Legendre polynomials of order 0, 2 and 4
};

// One thread gathers the rings that a shell cuts from every so many x planes, so that no sum needs
// an atomic. Shell s has the modes with s <= |n| < s + 1.
struct SumRings {
  static constexpr size_t kMostSets = 256;

  Pencils own;
  View<const Complex> first;
  View<const Complex> second;
  double noise;
  int sight;  // an axis
  int sets;
  View<ShellSums> rings;

  // The least n >= 0 whose square reaches this.
  static WEFT_HD int root_above(int square) {
    return square <= 0 ? 0 : static_cast<int>(std::ceil(std::sqrt(static_cast<double>(square))));
  }

  WEFT_HD void operator()(size_t i) const {
    const int shells = own.slabs.size / 2;
    const int shell = static_cast<int>(i % shells);
    ShellSums sums{};
    for (int x = static_cast<int>(i / shells); shell > 0 && x < own.slabs.size; x += sets) {
      add_ring(x, shell, sums);
    }
    rings[i] = sums;
  }

  WEFT_HD void add_ring(int x, int shell, ShellSums& sums) const {
    Vec3<int> n{own.slabs.wave_number(x), 0, 0};
    for (int y = 0; y < own.x_count && shell >= std::abs(n.x); ++y) {
      n.y = own.slabs.wave_number(own.first_x + y);
      const int across = n.x * n.x + n.y * n.y;
      const int end =
          smaller(root_above((shell + 1) * (shell + 1) - across), own.first_z + own.z_count);
      const size_t row = (static_cast<size_t>(x) * own.x_count + y) * own.z_count;
      for (n.z = larger(root_above(shell * shell - across), own.first_z); n.z < end; ++n.z) {
        const size_t mode = row + (n.z - own.first_z);
        add(n, first[mode], second[mode], sums);
      }
    }
  }

  WEFT_HD void add(Vec3<int> n, Complex a, Complex b, ShellSums& sums) const {
    const double copies = n.z == 0 ? 1 : 2;
    const double square = dot(n, n);
    const double mu2 = n[sight] * n[sight] / square;
    const double power = copies * (double{a.re} * b.re + double{a.im} * b.im - noise);
    sums.modes += copies;
    sums.wave_number += copies * std::sqrt(square);
    sums.power[0] += power;
    sums.power[1] += power * (1.5 * mu2 - 0.5);
    sums.power[2] += power * ((4.375 * mu2 - 3.75) * mu2 + 0.375);
  }
};

}  // namespace weft
