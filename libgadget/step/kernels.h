#pragma once

#include <array>

#include "libgadget/core/lanes.h"
#include "libgadget/particles/particle_view.h"
#include "libgadget/step/timeline.h"

namespace weft {

// What a module asks for when a particle's force is not finite.
inline constexpr uint8_t kInvalidLevel = 63;

// A particle moves only when its step ends, by the whole step.
struct Drift {
  ParticleView particles;
  std::array<float, kDeepestLevel + 1> quanta_per_momentum;

  WEFT_HD void operator()(size_t i) const {
    const uint32_t row = particles.active[i];
    particles.position[row] +=
        wrap_quanta(particles.momentum[row] * quanta_per_momentum[particles.tag[row].level]);
  }
};

struct ListLevels {
  ParticleView particles;
  View<uint8_t> levels;

  WEFT_HD void operator()(size_t i) const { levels[i] = particles.tag[particles.active[i]].level; }
};

struct RelabelLevels {
  ParticleView particles;
  std::array<uint8_t, kInvalidLevel + 1> new_level;

  WEFT_HD void operator()(size_t i) const {
    uint8_t& level = particles.tag[particles.active[i]].level;
    level = new_level[level];
  }
};

struct PlacesToRows {
  IndexList rows;
  View<uint32_t> places;

  WEFT_HD void operator()(size_t i) const { places[i] = rows[places[i]]; }
};

// The highest ID among particles on this level or deeper.
struct FindTooDeep {
  using Value = uint64_t;
  ParticleView particles;
  int level;

  WEFT_HD Value operator()(size_t i) const {
    const uint32_t row = particles.active[i];
    return particles.tag[row].level >= level ? particles.id[row] : 0;
  }
  static WEFT_HD Value combine(Value a, Value b) { return larger(a, b); }
};

struct SumMotion {
  struct Value {
    double mass = 0;
    // Neutrinos stream so fast that they would set everyone's step, and do not count in these two.
    double cold_count = 0;
    double squared_momenta = 0;
    double fastest_squared = 0;
  };
  ParticleView particles;

  WEFT_HD Value operator()(size_t i) const {
    const uint32_t row = particles.active[i];
    const double squared = dot(particles.momentum[row], particles.momentum[row]);
    const double cold = particles.tag[row].type == ParticleType::neutrino ? 0 : 1;
    return {particles.mass[row], cold, cold * squared, squared};
  }
  static WEFT_HD Value combine(const Value& a, const Value& b) {
    return {a.mass + b.mass, a.cold_count + b.cold_count, a.squared_momenta + b.squared_momenta,
            larger(a.fastest_squared, b.fastest_squared)};
  }
};

struct SumWork {
  using Value = uint64_t;
  View<const uint32_t> work;

  WEFT_HD Value operator()(size_t i) const { return work[i]; }
  static WEFT_HD Value combine(Value a, Value b) { return a + b; }
};

}  // namespace weft
