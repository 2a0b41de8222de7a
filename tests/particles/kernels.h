#pragma once

#include "libgadget/particles/particle_view.h"

namespace weft {

enum class Deed : uint8_t { none, remove, convert, spawn, spawn_twice, spawn_and_convert };

struct Fate {
  Deed deed;
  ParticleType type;
};

struct MeetFates {
  ParticleView particles;
  View<const Fate> fates;

  WEFT_HD void operator()(size_t i) const {
    const Fate fate = fates[i];
    if (fate.deed == Deed::remove) particles.remove(i);
    if (fate.deed >= Deed::spawn) particles.spawn(i, fate.type, particles.mass[i] / 4);
    if (fate.deed == Deed::spawn_twice) particles.spawn(i, fate.type, particles.mass[i] / 4);
    if (fate.deed == Deed::convert || fate.deed == Deed::spawn_and_convert) {
      particles.convert(i, fate.type);
    }
  }
};

// Marks the slots of the active particles of one type with their owners' IDs.
struct SignSlots {
  ParticleView particles;
  ParticleType type;
  View<uint64_t> signature;

  WEFT_HD void operator()(size_t i) const {
    const uint32_t row = particles.active[i];
    if (particles.tag[row].type == type) particles.in_slot(signature, row) += particles.id[row];
  }
};

}  // namespace weft
