#pragma once

#include <cstdint>
#include <vector>

#include "libgadget/device/buffer.h"
#include "libgadget/mesh/pencils.h"

namespace weft {

struct Realisation {
  uint32_t seed = 1;
  bool fixed_amplitude = true;  // of modulus 1, else Rayleigh-distributed
  bool inverted = false;
};

// MP-GenIC's Hermitian modes of unit variance: this rank's share, in the Fourier layout of Pencils.
// A mode inside the Nyquist cube depends on neither the mesh size nor the rank count.
Buffer<Complex> white_noise(Device& device, const Pencils& own, const Realisation& realisation);

// Of the column of modes at (x, y), and of that at (-x, -y).
struct ColumnSeeds {
  uint32_t own;
  uint32_t opposite;
};

// For the columns of one slab, as [x][y].
std::vector<ColumnSeeds> column_seeds(uint32_t seed, const Slabs& slabs);

}  // namespace weft
