#include "libgenic/white_noise.h"

#include "libgenic/noise_kernels.h"

namespace weft {

// Growing squares from the four corners, so that a finer mesh keeps the seeds of a coarser one.
std::vector<ColumnSeeds> column_seeds(uint32_t seed, const Slabs& slabs) {
  const int size = slabs.size;
  const int first = slabs.first();
  const int count = slabs.count();
  std::vector<ColumnSeeds> seeds(static_cast<size_t>(size) * count);
  const auto if_held = [&](size_t x, int y) {
    return y >= first && y < first + count ? &seeds[x * count + (y - first)] : nullptr;
  };
  const auto opposite = [&](int index) { return index == 0 ? 0 : size - index; };
  Ranlux random(seed);
  for (int ring = 0; ring < size / 2; ++ring) {
    for (int corner = 0; corner < 4; ++corner) {
      const auto draw = [&](int i, int j) {
        const int x = (corner & 1) != 0 ? size - 1 - i : i;
        const int y = (corner & 2) != 0 ? size - 1 - j : j;
        const auto drawn = static_cast<uint32_t>(0x7fffffff * random.uniform());
        if (ColumnSeeds* column = if_held(x, y)) column->own = drawn;
        if (ColumnSeeds* column = if_held(opposite(x), opposite(y))) column->opposite = drawn;
      };
      for (int j = 0; j < ring; ++j) draw(ring, j);
      for (int i = 0; i <= ring; ++i) draw(i, ring);
    }
  }
  return seeds;
}

Buffer<Complex> white_noise(Device& device, const Pencils& own, const Realisation& realisation) {
  const Phase phase(device, "white noise");
  Buffer<Complex> modes(device, own.modes());
  const Buffer<ColumnSeeds> seeds(device, column_seeds(realisation.seed, own.slabs));
  device.for_each(seeds.size(), DrawNoiseColumn{own, realisation, seeds.view(), modes.view()});
  return modes;
}

}  // namespace weft
