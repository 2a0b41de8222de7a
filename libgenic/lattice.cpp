#include "libgenic/lattice.h"

#include <cmath>

#include "libgadget/core/search.h"
#include "libgenic/ranlux.h"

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

std::vector<uint32_t> row_seeds(uint32_t seed, const LatticeShare& share) {
  const size_t side = share.lattice.side;
  std::vector<uint32_t> all(side * side);
  Ranlux random(seed);
  for (uint32_t& one : all) one = static_cast<uint32_t>(0x1p32 * random.uniform());
  std::vector<uint32_t> own(share.count / side);
  for (size_t row = 0; row < own.size(); ++row) {
    const Vec3<uint32_t> site = share.site(row * side);
    own[row] = all[site.y * side + site.x];
  }
  return own;
}

std::vector<MeshWeight> mesh_weights(const Lattice& lattice, int mesh_size) {
  std::vector<MeshWeight> weights(lattice.side);
  for (int i = 0; i < lattice.side; ++i) weights[i] = mesh_weight(lattice, i, mesh_size);
  return weights;
}

}  // namespace weft
