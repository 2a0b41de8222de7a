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

PlaneRun planes_within(const Lattice& lattice, const Runs& cells) {
  // The offset wraps some planes around, so they are counted from the box's origin.
  const int side = lattice.side;
  const auto plane = [&](int nth) -> uint32_t {
    return (nth - static_cast<int>(std::floor(lattice.offset)) + side) % side;
  };
  const auto planes_below = [&](int cell) {
    return partition_point(0, side, [&](int nth) {
      return mesh_weight(lattice, plane(nth), cells.size).lower_plane < cell;
    });
  };
  const int begin = planes_below(cells.first());
  const int end = planes_below(cells.first() + cells.count());
  return {static_cast<uint32_t>(side), plane(begin), static_cast<uint32_t>(end - begin)};
}

}  // namespace

LatticeShare::LatticeShare(const Lattice& lattice, const Pencils& pencils)
    : lattice(lattice),
      x(planes_within(lattice, pencils.slabs)),
      y(planes_within(lattice, pencils.y)),
      count(uint64_t{x.count} * y.count * lattice.side) {
  // Whole planes are in the order of their IDs.
  if (y.count == y.side) y.first = 0;
}

std::vector<uint32_t> row_seeds(uint32_t seed, const LatticeShare& share) {
  std::vector<uint32_t> seeds(size_t{share.x.count} * share.y.count);
  Ranlux random(seed);
  for (int j = 0; j < share.lattice.side; ++j) {
    const size_t y = share.y.place_of(j);
    for (int i = 0; i < share.lattice.side; ++i) {
      const size_t x = share.x.place_of(i);
      const auto drawn = static_cast<uint32_t>(0x1p32 * random.uniform());
      if (x < share.x.count && y < share.y.count) seeds[x * share.y.count + y] = drawn;
    }
  }
  return seeds;
}

std::vector<MeshWeight> mesh_weights(const Lattice& lattice, int mesh_size) {
  std::vector<MeshWeight> weights(lattice.side);
  for (int i = 0; i < lattice.side; ++i) weights[i] = mesh_weight(lattice, i, mesh_size);
  return weights;
}

}  // namespace weft
