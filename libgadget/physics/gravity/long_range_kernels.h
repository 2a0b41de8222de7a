#pragma once

#include "libgadget/mesh/cloud_kernels.h"
#include "libgadget/mesh/rows.h"
#include "libgadget/mesh/wave_table.h"
#include "libgadget/physics/gravity/force_law.h"

namespace weft {

// The influence function is even in each wave number, so it is kept for their magnitudes only, and
// for those of y and z that this rank holds.
struct InfluenceLayout {
  Pencils own;
  int first_ny;
  int ny_count;

  WEFT_HD size_t size() const { return row(0, first_ny + ny_count); }
  WEFT_HD size_t row(int nx, int ny) const {
    return (static_cast<size_t>(ny - first_ny) * own.slabs.row_modes() + nx) * own.z_count;
  }
};

// What the influence function needs of one axis, for a wave number k in radians per cell.
struct AxisFactors {
  double wave_number[2];  // k and its nearest alias
  double cloud_power[2];
  double aliased_power;
  double difference;  // the transform of the four-point difference, over i
};

// Hockney and Eastwood's (1988) influence function, which gives the least mean square
// error against the screen's force. The screen's transform falls so fast that only the nearest
// alias on each axis counts.
struct TabulateInfluence {
  InfluenceLayout layout;
  View<const AxisFactors> axes;
  double reach_in_cells;
  double potential_unit;
  View<float> influence;

  WEFT_HD void operator()(size_t i) const {
    const size_t modes = layout.own.slabs.row_modes();
    const size_t row = i / layout.own.z_count;
    const AxisFactors x = axes[row % modes];
    const AxisFactors y = axes[row / modes + layout.first_ny];
    const AxisFactors z = axes[i % layout.own.z_count + layout.own.first_z];
    const Vec3d difference{x.difference, y.difference, z.difference};
    const double aliased = x.aliased_power * y.aliased_power * z.aliased_power;
    const double response = dot(difference, difference) * aliased * aliased;
    double sum = 0;
    for (int alias = 0; alias < 8 && response > 0; ++alias) {
      const int a = alias / 4;
      const int b = alias / 2 % 2;
      const int c = alias % 2;
      const Vec3d k{x.wave_number[a], y.wave_number[b], z.wave_number[c]};
      sum += x.cloud_power[a] * y.cloud_power[b] * z.cloud_power[c] *
             screen_transform(norm(k) * reach_in_cells) * dot(difference, k) / dot(k, k) / response;
    }
    influence[i] = static_cast<float>(potential_unit * sum);
  }
};

// No pair sum completes a companion's force, so it is not screened. The two clouds' window is
// exp(-k^2 / 4) for long waves. Past the Nyquist frequency of a lattice two cells apart, modes are
// images of long waves, and the influence fades out.
struct RatiosToInfluence {
  float squared_fundamental;  // in radians per cell
  float potential_unit;
  View<float> values;  // a WaveTable

  WEFT_HD void operator()(size_t entry) const {
    const float k2 = squared_fundamental * WaveTable::square_at(entry);
    const float x = k2 / 4;
    values[entry] *= entry == 0 ? 0 : potential_unit * std::exp(x - x * x * x * x) / k2;
  }
};

// Even a test for a companion would keep the GPU from loading a row's modes ahead.
template <bool kWithCompanion>
struct ApplyInfluence {
  InfluenceLayout layout;
  View<const float> influence;
  View<const float> companion;  // a WaveTable
  View<Complex> modes;

  WEFT_HD void operator()(RowShare share) const {
    const Pencils& own = layout.own;
    const Vec3<int> first = own.wave_vector(share.row, 0);
    const int nx = std::abs(first.x);
    const int ny = std::abs(first.y);
    const size_t table_row = layout.row(nx, ny);
    const size_t mesh_row = size_t{share.row} * own.z_count;
    for (int z = share.first; z < own.z_count; z += share.step) {
      const Complex mode = modes[mesh_row + z];
      float factor = influence[table_row + z];
      if constexpr (kWithCompanion) {
        const int nz = first.z + z;
        factor += WaveTable::look_up(companion, nx * nx + ny * ny + nz * nz);
      }
      modes[mesh_row + z] = {mode.re * factor, mode.im * factor};
    }
  }
};

// Takes away what the pair sum and the mesh will count of a particle's own mass, and adds the
// constant that gives the potential a mean of zero.
struct CompletePotential {
  View<const float> mass;
  float mesh_unit;
  float own_depth_per_mass;
  float constant;
  View<float> potential;

  WEFT_HD void operator()(size_t row) const {
    potential[row] = mesh_unit * potential[row] + own_depth_per_mass * mass[row] + constant;
  }
};

}  // namespace weft
