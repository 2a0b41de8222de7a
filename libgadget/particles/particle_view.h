#pragma once

#include <cstdint>

#include "libgadget/core/atomic.h"
#include "libgadget/core/position.h"
#include "libgadget/device/view.h"

namespace weft {

enum class ParticleType : uint8_t { gas, dark_matter, neutrino, other, star, black_hole };
inline constexpr int kTypeCount = 6;

inline constexpr int kMaxGenerations = 14;

WEFT_HD constexpr bool has_slot(ParticleType type) {
  return type == ParticleType::gas || type == ParticleType::star ||
         type == ParticleType::black_hole;
}

struct alignas(4) Tag {
  ParticleType type;
  uint8_t level;       // the particle's step is the long-range step over 2^level
  uint8_t generation;  // how many spawnings it and its ancestors have been through
  bool removed;
};

// Filled by kernels in any order. The count runs on past a full queue, so that the host can tell.
template <class Item>
struct Queue {
  View<Item> items;
  View<uint32_t> count;

  WEFT_HD void push(const Item& item) const {
    const uint32_t place = atomic_add(count[0], 1U);
    if (place < items.size()) items[place] = item;
  }
};

struct Birth {
  uint32_t parent;
  ParticleType type;
  float mass;
  uint64_t id;
};

// All that a kernel sees of the particles.
struct ParticleView {
  View<Position> position;
  View<Vec3f> momentum;  // a^2 dx/dt, for comoving x
  View<float> mass;
  View<uint64_t> id;
  View<Tag> tag;
  View<uint32_t> slot;  // the row in the table of the particle's type, if that type has one

  IndexList active;
  IndexList leaving;
  Queue<Birth> born;
  Queue<uint32_t> removed;

  template <class T>
  WEFT_HD T& in_slot(View<T> slot_column, size_t particle) const {
    return slot_column[slot[particle]];
  }

  // These three need Particles::open_queues, and one thread at a time on a particle.

  // The particle stays in place, massless, until the next sort.
  WEFT_HD void remove(uint32_t particle) const {
    tag[particle].removed = true;
    mass[particle] = 0;
    removed.push(particle);
  }
  // Splits off a particle, from one whose generation is below kMaxGenerations. Its ID is its
  // parent's plus a bit for the generation, so no two descendants share one.
  WEFT_HD void spawn(uint32_t parent, ParticleType type, float child_mass) const {
    const uint64_t mark = uint64_t{1} << (64 - kMaxGenerations + tag[parent].generation++);
    mass[parent] -= child_mass;
    born.push({parent, type, child_mass, id[parent] + mark});
  }
  // Replaces the particle by one of another type with the same ID.
  WEFT_HD void convert(uint32_t particle, ParticleType type) const {
    born.push({particle, type, mass[particle], id[particle]});
    remove(particle);
  }
};

}  // namespace weft
