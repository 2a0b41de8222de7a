#include "libgenic/white_noise.h"

#include "libgenic/noise_kernels.h"

namespace weft {

// Growing squares from the four corners, so that a finer mesh keeps the seeds of a coarser one.
std::vector<uint32_t> column_seeds(uint32_t seed, int size) {
  std::vector<uint32_t> seeds(static_cast<size_t>(size) * size);
  Ranlux random(seed);
  for (int ring = 0; ring < size / 2; ++ring) {
    for (int corner = 0; corner < 4; ++corner) {
      const auto draw = [&](int i, int j) {
        const size_t x = (corner & 1) != 0 ? size - 1 - i : i;
        const size_t y = (corner & 2) != 0 ? size - 1 - j : j;
        seeds[x * size + y] = static_cast<uint32_t>(0x7fffffff * random.uniform());
      };
      for (int j = 0; j < ring; ++j) draw(ring, j);
      for (int i = 0; i <= ring; ++i) draw(i, ring);
    }
  }
  return seeds;
}

Buffer<Complex> white_noise(Device& device, const Slabs& slabs, const Realisation& realisation) {
  const Phase phase(device, "white noise");
  const size_t columns = static_cast<size_t>(slabs.size) * slabs.count();
  Buffer<Complex> modes(device, columns * slabs.row_modes());
  const Buffer<uint32_t> seeds(device, column_seeds(realisation.seed, slabs.size));
  device.for_each(columns, DrawNoiseColumn{slabs, realisation, seeds.view(), modes.view()});
  return modes;
}

}  // namespace weft
