#pragma once

#include <algorithm>
#include <cstdlib>

#include "libgadget/mesh/pencils.h"
#include "libgadget/mesh/rows.h"
#include "libgadget/mesh/wave_table.h"

namespace weft {

// Modes w(n) f(n^2) at the integer wave vectors n, zero where a component of n exceeds `band`.
struct FieldModes {
  View<const Complex> modes;
  View<const float> factors;  // a WaveTable
  int band;
};

// i n along one axis.
struct Gradient {
  int axis;

  WEFT_HD Complex operator()(Vec3<int> n, int nyquist, Complex w) const {
    // In the two end planes a Nyquist derivative has no real part. FFTW would drop it by itself,
    // but cuFFT needs Hermitian input.
    const bool vanishes = n[axis] == nyquist && (n.z == 0 || n.z == nyquist);
    const float factor = vanishes ? 0 : static_cast<float>(n[axis]);
    return {-factor * w.im, factor * w.re};
  }
};

// A sum of products of two components of n.
struct QuadraticForm {
  Vec3f squares;  // xx, yy, zz
  Vec3f mixed;    // yz, zx, xy

  WEFT_HD Complex operator()(Vec3<int> n, int /*nyquist*/, Complex w) const {
    const Vec3f v = vec_cast<float>(n);
    const float factor = dot(squares, {v.x * v.x, v.y * v.y, v.z * v.z}) +
                         dot(mixed, {v.y * v.z, v.z * v.x, v.x * v.y});
    return {factor * w.re, factor * w.im};
  }
};

template <class Derivative>
struct Differentiate {
  Pencils own;
  FieldModes field;
  Derivative derivative;
  View<Complex> result;

  WEFT_HD void operator()(RowShare share) const {
    const int nyquist = own.slabs.size / 2;
    const int64_t row = int64_t{share.row} * own.z_count - own.first_z;
    const int end = own.first_z + own.z_count;
    Vec3<int> n = own.wave_vector(share.row, share.first);
    const bool in_band = std::abs(n.x) <= field.band && std::abs(n.y) <= field.band;
    const int end_of_band = in_band ? std::min(field.band + 1, end) : 0;
    for (; n.z < end_of_band; n.z += share.step) {
      const float factor = WaveTable::look_up(field.factors, dot(n, n));
      const Complex w = field.modes[row + n.z];
      result[row + n.z] = derivative(n, nyquist, {factor * w.re, factor * w.im});
    }
    for (; n.z < end; n.z += share.step) result[row + n.z] = {0, 0};
  }
};

struct AddSquares {
  View<const float> values;
  float weight;
  View<float> sums;

  WEFT_HD void operator()(size_t i) const { sums[i] += weight * values[i] * values[i]; }
};

}  // namespace weft
