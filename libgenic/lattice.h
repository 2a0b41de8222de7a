#pragma once

#include <cstdint>
#include <vector>

#include "libgadget/mesh/pencils.h"

namespace weft {

// The points ((i, j, k) + offset) / side of the unit box, numbered with k running fastest.
struct Lattice {
  int side = 1;
  double offset = 0;  // smaller in size than `side`

  uint64_t points() const { return uint64_t{1} * side * side * side; }
  WEFT_HD Vec3d point(Vec3<uint32_t> site) const {
    return (vec_cast<double>(site) + Vec3d{offset, offset, offset}) * (1.0 / side);
  }
  WEFT_HD uint64_t number(Vec3<uint32_t> site) const {
    return (uint64_t{site.x} * side + site.y) * side + site.z;
  }
};

// Consecutive planes of a lattice across one axis, which may wrap around the box.
struct PlaneRun {
  uint32_t side;
  uint32_t first;
  uint32_t count;

  WEFT_HD uint32_t plane(uint32_t nth) const { return wrap(first + nth); }
  // At least `count` for a plane outside the run.
  uint32_t place_of(uint32_t plane) const { return wrap(plane + side - first); }
  WEFT_HD uint32_t wrap(uint32_t index) const { return index < side ? index : index - side; }
};

// The rows of a lattice along k that lie in one rank's pencil.
struct LatticeShare {
  LatticeShare(const Lattice& lattice, const Pencils& pencils);

  Lattice lattice;
  PlaneRun x;
  PlaneRun y;
  uint64_t count;

  // The (i, j, k) of this rank's point with this index.
  WEFT_HD Vec3<uint32_t> site(uint32_t index) const {
    const uint32_t side = lattice.side;
    const uint32_t row = index / side;
    return {x.plane(row / y.count), y.plane(row % y.count), index % side};
  }
};

// A seed for each row of the share along k, which does not depend on the ranks.
std::vector<uint32_t> row_seeds(uint32_t seed, const LatticeShare& share);

// Where a lattice plane falls between two mesh planes.
struct MeshWeight {
  int lower_plane;
  float upper_weight;
};

std::vector<MeshWeight> mesh_weights(const Lattice& lattice, int mesh_size);

}  // namespace weft
