#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "libgadget/mesh/slabs.h"

namespace weft {

// The points ((i, j, k) + offset) / side of the unit box, numbered with k running fastest.
struct Lattice {
  int side = 1;
  double offset = 0;  // smaller in size than `side`

  uint64_t points() const { return uint64_t{1} * side * side * side; }
  // The index of the nth plane from the box's origin, as the offset wraps some around.
  WEFT_HD uint32_t plane(uint32_t nth) const {
    const int index = static_cast<int>(nth) - static_cast<int>(std::floor(offset));
    return index < 0 ? index + side : index < side ? index : index - side;
  }
  WEFT_HD Vec3d point(Vec3<uint32_t> site) const {
    return (vec_cast<double>(site) + Vec3d{offset, offset, offset}) * (1.0 / side);
  }
  WEFT_HD uint64_t number(Vec3<uint32_t> site) const {
    return (uint64_t{site.x} * side + site.y) * side + site.z;
  }
};

// The run of a lattice's points that lies in one rank's mesh planes.
struct LatticeShare {
  LatticeShare(const Lattice& lattice, const Slabs& slabs);

  Lattice lattice;
  uint64_t first;
  uint64_t count;

  // The (i, j, k) of this rank's point with this index.
  WEFT_HD Vec3<uint32_t> site(size_t index) const {
    const uint32_t side = lattice.side;
    const auto row = static_cast<uint32_t>((first + index) / side);
    return {lattice.plane(row / side), row % side, static_cast<uint32_t>((first + index) % side)};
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
