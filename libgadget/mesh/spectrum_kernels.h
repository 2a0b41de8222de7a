#pragma once

#include "libgadget/core/atomic.h"
#include "libgadget/mesh/cloud_kernels.h"

namespace weft {

struct BinSums {
  double wave_number;  // in fundamentals
  double power;
  double modes;
};

// The x planes take turns at several sets of bins, so that few threads meet on one.
struct BinModes {
  static constexpr size_t kMostSets = 128;

  Pencils own;
  View<const Complex> modes;
  View<const float> cloud_power;  // by the magnitude of a wave number
  double bins_per_log;
  int sets;
  View<BinSums> bins;

  WEFT_HD void operator()(size_t row) const {
    const Slabs& slabs = own.slabs;
    const size_t x = row / slabs.count();
    const Vec3<int> first = own.wave_vector(static_cast<uint32_t>(row), 0);
    const int nx = std::abs(first.x);
    const int ny = std::abs(first.y);
    const size_t first_bin = x % sets * slabs.size;
    BinSums sums{};
    int open_bin = 0;
    const auto flush = [&] {
      if (sums.modes == 0) return;
      BinSums& bin = bins[first_bin + open_bin];
      atomic_add(bin.wave_number, sums.wave_number);
      atomic_add(bin.power, sums.power);
      atomic_add(bin.modes, sums.modes);
      sums = {};
    };
    for (int z = nx + ny + own.first_z == 0 ? 1 : 0; z < own.z_count; ++z) {
      const int nz = own.first_z + z;
      const double length = norm(vec_cast<double>(Vec3<int>{nx, ny, nz}));
      if (2 * length >= slabs.size) break;
      const int bin = static_cast<int>(bins_per_log * std::log(length));
      if (bin != open_bin) flush();
      open_bin = bin;
      const Complex mode = modes[row * own.z_count + z];
      const double copies = nz == 0 ? 1 : 2;
      sums.wave_number += copies * length;
      sums.power += copies * (mode.re * mode.re + mode.im * mode.im) /
                    (cloud_power[nx] * cloud_power[ny] * cloud_power[nz]);
      sums.modes += copies;
    }
    flush();
  }
};

}  // namespace weft
