#pragma once

#include <numbers>

#include "libgadget/core/position.h"
#include "libgadget/mesh/pencils.h"
#include "libgadget/mesh/rows.h"
#include "libgenic/lattice.h"
#include "libgenic/ranlux.h"

namespace weft {

// Over the rows of a lattice, each with its own generator. A whole number of spacings leaves no
// trace of the lattice in the mean density.
struct ScatterLattice {
  static constexpr double kSpacings = 3;

  LatticeShare share;
  View<const uint32_t> seeds;
  View<Position> position;
  View<float> mass;

  WEFT_HD void operator()(size_t row) const {
    const size_t side = share.lattice.side;
    Ranlux random(seeds[row]);
    for (size_t index = row * side; index < (row + 1) * side; ++index) {
      Vec3d point = share.lattice.point(share.site(index));
      for (int axis = 0; axis < 3; ++axis) {
        point[axis] += (random.uniform() - 0.5) * kSpacings / share.lattice.side;
      }
      position[index] = to_position(point, 1);
      mass[index] = 1;
    }
  }
};

// From the density contrast to the potential whose gradient would smooth it out, in cells.
struct RepulsivePotential {
  Pencils own;
  View<Complex> modes;

  WEFT_HD void operator()(RowShare share) const {
    const float cells_per_radian =
        static_cast<float>(own.slabs.size) / (2 * std::numbers::pi_v<float>);
    Vec3<int> n = own.wave_vector(share.row, share.first);
    for (int z = share.first; z < own.z_count; z += share.step, n.z += share.step) {
      const auto n2 = static_cast<float>(dot(n, n));
      const float factor = n2 == 0 ? 0 : -cells_per_radian * cells_per_radian / n2;
      Complex& mode = modes[size_t{share.row} * own.z_count + z];
      mode = {factor * mode.re, factor * mode.im};
    }
  }
};

struct RelaxPoints {
  View<const Vec3f> pushes;  // in cells, as the steps are
  float inertia;
  float quanta_per_cell;
  View<Vec3f> steps;
  View<Position> position;

  WEFT_HD void operator()(size_t i) const {
    steps[i] = steps[i] * inertia + pushes[i];
    position[i] += wrap_quanta(steps[i] * quanta_per_cell);
  }
};

}  // namespace weft
