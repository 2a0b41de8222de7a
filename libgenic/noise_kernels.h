#pragma once

#include <cmath>
#include <numbers>

#include "libgenic/ranlux.h"
#include "libgenic/white_noise.h"

namespace weft {

// The two deviates behind one mode. Both are drawn even if the amplitude is fixed.
struct ModeDeviates {
  double phase;
  double amplitude;

  WEFT_HD explicit ModeDeviates(Ranlux& random)
      : phase(random.uniform()), amplitude(random.uniform()) {
    while (amplitude == 0) amplitude = random.uniform();
  }
};

struct DrawNoiseColumn {
  Slabs slabs;
  Realisation realisation;
  View<const uint32_t> seeds;
  View<Complex> modes;

  WEFT_HD void operator()(size_t row) const {
    const size_t size = slabs.size;
    const size_t x = row / slabs.count();
    const size_t y = slabs.first() + row % slabs.count();
    const View<Complex> column = modes.subview(row * slabs.row_modes(), slabs.row_modes());
    const size_t own = x * size + y;
    Ranlux random(seeds[own]);
    for (size_t z = 0; z < column.size(); ++z) column[z] = to_mode(ModeDeviates(random));

    // The two ends pair with those of the opposite column, and the earlier of the two decides.
    const size_t opposite = (size - x) % size * size + (size - y) % size;
    if (opposite < own) conjugate_ends(seeds[opposite], column);
    if (opposite == own) column[0].im = column[size / 2].im = 0;
    if (own == 0) column[0].re = 0;
  }

  WEFT_HD Complex to_mode(ModeDeviates deviates) const {
    const auto phase = static_cast<float>(2 * std::numbers::pi * deviates.phase);
    float amplitude = realisation.inverted ? -1 : 1;
    if (!realisation.fixed_amplitude) {
      amplitude *= std::sqrt(static_cast<float>(-std::log(deviates.amplitude)));
    }
    return {amplitude * std::cos(phase), amplitude * std::sin(phase)};
  }

  // Drawing the opposite column again spares the ranks from talking.
  WEFT_HD void conjugate_ends(uint32_t opposite_seed, View<Complex> column) const {
    Ranlux random(opposite_seed);
    for (size_t z = 0; z < column.size(); ++z) {
      const ModeDeviates deviates(random);
      if (z != 0 && z + 1 != column.size()) continue;
      const Complex mode = to_mode(deviates);
      column[z] = {mode.re, -mode.im};
    }
  }
};

}  // namespace weft
