#pragma once

#include <cstdint>
#include <vector>

#include "libgadget/mesh/slabs.h"

namespace weft {

// The points ((i, j, k) + offset) / side of the unit box, numbered with k running fastest.
struct Lattice {
  int side = 1;
  double offset = 0;  // in (-1, 1)

  uint64_t points() const { return uint64_t{1} * side * side * side; }
  // The index of the nth plane from the box's origin. A negative offset wraps plane 0 to the end.
  WEFT_HD uint32_t plane(uint32_t nth) const {
    if (offset >= 0) return nth;
    return nth + 1 == static_cast<uint32_t>(side) ? 0 : nth + 1;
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

// Where a lattice plane falls between two mesh planes.
struct MeshWeight {
  int lower_plane;
  float upper_weight;
};

std::vector<MeshWeight> mesh_weights(const Lattice& lattice, int mesh_size);

}  // namespace weft
