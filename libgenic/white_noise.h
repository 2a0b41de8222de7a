#pragma once

#include <cstdint>
#include <vector>

#include "libgadget/device/buffer.h"
#include "libgadget/mesh/slabs.h"

namespace weft {

struct Realisation {
  uint32_t seed = 1;
  bool fixed_amplitude = true;  // of modulus 1, else Rayleigh-distributed
  bool inverted = false;
};

// MP-GenIC's Hermitian modes of unit variance: this rank's share, in the Fourier layout of Slabs.
// A mode inside the Nyquist cube depends on neither the mesh size nor the rank count.
Buffer<Complex> white_noise(Device& device, const Slabs& slabs, const Realisation& realisation);

// The seed of each column of modes, as [x][y].
std::vector<uint32_t> column_seeds(uint32_t seed, int size);

}  // namespace weft
