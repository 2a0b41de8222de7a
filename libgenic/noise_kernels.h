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

// A pencil keeps a run of each column, which it has to draw from the start.
struct DrawNoiseColumn {
  Pencils pencil;
  Realisation realisation;
  View<const ColumnSeeds> seeds;
  View<Complex> modes;

  WEFT_HD void operator()(size_t row) const {
    const View<Complex> run = modes.subview(row * pencil.z_count, pencil.z_count);
    Ranlux random = skip_to_run(seeds[row].own);
    for (int i = 0; i < pencil.z_count; ++i) run[i] = to_mode(ModeDeviates(random));

    // The two ends pair with those of the opposite column, and the earlier of the two decides.
    const size_t size = pencil.slabs.size;
    const size_t x = row / pencil.x_count;
    const size_t y = pencil.first_x + row % pencil.x_count;
    const size_t own = x * size + y;
    const size_t opposite = (size - x) % size * size + (size - y) % size;
    if (opposite < own) conjugate_ends(seeds[row].opposite, run);
    for (int i = 0; opposite == own && i < pencil.z_count; ++i) {
      if (is_end(i)) run[i].im = 0;
      if (own == 0 && pencil.first_z + i == 0) run[i].re = 0;
    }
  }

  WEFT_HD Ranlux skip_to_run(uint32_t seed) const {
    Ranlux random(seed);
    for (int z = 0; z < pencil.first_z; ++z) ModeDeviates{random};
    return random;
  }

  WEFT_HD bool is_end(int place_in_run) const {
    const int z = pencil.first_z + place_in_run;
    return z == 0 || z == pencil.slabs.size / 2;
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
  WEFT_HD void conjugate_ends(uint32_t opposite_seed, View<Complex> run) const {
    Ranlux random = skip_to_run(opposite_seed);
    for (int i = 0; i < pencil.z_count; ++i) {
      const ModeDeviates deviates(random);
      if (!is_end(i)) continue;
      const Complex mode = to_mode(deviates);
      run[i] = {mode.re, -mode.im};
    }
  }
};

}  // namespace weft
