#include "libgenic/lattice.h"

#include <cmath>

#include "libgadget/core/search.h"

namespace weft {
namespace {

MeshWeight mesh_weight(const Lattice& lattice, uint32_t index, int mesh_size) {
  const double cells = (index + lattice.offset) * mesh_size / lattice.side;
  const double below = std::floor(cells);
  return {(static_cast<int>(below) + mesh_size) % mesh_size, static_cast<float>(cells - below)};
}

uint64_t points_below(const Lattice& lattice, int mesh_plane, int mesh_size) {
  const uint64_t planes = partition_point(0, lattice.side, [&](int nth) {
    return mesh_weight(lattice, lattice.plane(nth), mesh_size).lower_plane < mesh_plane;
  });
  return planes * lattice.side * lattice.side;
}

}  // namespace

LatticeShare::LatticeShare(const Lattice& lattice, const Slabs& slabs)
    : lattice(lattice),
      first(points_below(lattice, slabs.first(), slabs.size)),
      count(points_below(lattice, slabs.first() + slabs.count(), slabs.size) - first) {}

std::vector<MeshWeight> mesh_weights(const Lattice& lattice, int mesh_size) {
  std::vector<MeshWeight> weights(lattice.side);
  for (int i = 0; i < lattice.side; ++i) weights[i] = mesh_weight(lattice, i, mesh_size);
  return weights;
}

}  // namespace weft
