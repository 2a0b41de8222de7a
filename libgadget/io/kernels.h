#pragma once

#include <cmath>
#include <cstring>

#include "libgadget/particles/particle_view.h"
#include "libgadget/particles/sort_key.h"

namespace weft {

struct FindMassRange {
  struct Value {
    float least = INFINITY;
    float most = -INFINITY;
  };

  View<const float> mass;
  IndexList rows;

  WEFT_HD Value operator()(size_t i) const { return {mass[rows[i]], mass[rows[i]]}; }
  static WEFT_HD Value combine(Value a, Value b) {
    return {a.least < b.least ? a.least : b.least, a.most > b.most ? a.most : b.most};
  }
};

// The largest distance from the origin along an axis, in quanta.
struct FindReach {
  using Value = float;

  View<const Position> positions;

  WEFT_HD Value operator()(size_t i) const {
    const Vec3f offset = separation(positions[i], {});
    return combine(std::abs(offset.x), combine(std::abs(offset.y), std::abs(offset.z)));
  }
  static WEFT_HD Value combine(Value a, Value b) { return a > b ? a : b; }
};

struct ClearFlagged {
  View<const float> flags;
  View<float> values;

  WEFT_HD void operator()(size_t i) const {
    if (flags[i] != 0) values[i] = 0;
  }
};

// The finaliser of SplitMix64: each bit of the result depends on all bits of the word.
WEFT_HD uint64_t scramble(uint64_t word) {
  word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
  word = (word ^ word >> 27) * 0x94d049bb133111eb;
  return word ^ word >> 31;
}

struct SumDigests {
  using Value = uint64_t;

  ParticleView particles;

  WEFT_HD Value operator()(size_t i) const {
    if (particles.tag[i].removed) return 0;
    const struct {
      Position position;
      Vec3f momentum;
      float mass;
      uint32_t type;
    } state{particles.position[i], particles.momentum[i], particles.mass[i],
            static_cast<uint32_t>(particles.tag[i].type)};
    uint64_t words[sizeof(state) / sizeof(uint64_t)];
    std::memcpy(words, &state, sizeof(words));
    uint64_t digest = scramble(particles.id[i]);
    for (const uint64_t word : words) digest = scramble(digest + word);
    return digest;
  }
  static WEFT_HD Value combine(Value a, Value b) { return a + b; }
};

// Spreads any pattern of IDs evenly over the ranks.
struct KeyByIdOwner {
  View<const uint64_t> ids;
  uint32_t ranks;
  SortKey packing;
  View<uint64_t> keys;
  View<uint32_t> rows;

  WEFT_HD void operator()(size_t i) const {
    keys[i] = packing.pack(static_cast<uint32_t>((scramble(ids[i]) >> 32) * ranks >> 32), 0);
    rows[i] = static_cast<uint32_t>(i);
  }
};

struct UniteBits {
  using Value = uint64_t;

  View<const uint64_t> words;

  WEFT_HD Value operator()(size_t i) const { return words[i]; }
  static WEFT_HD Value combine(Value a, Value b) { return a | b; }
};

struct FindRepeat {
  struct Value {
    uint64_t count = 0;
    uint64_t least = ~uint64_t{0};
  };

  View<const uint64_t> sorted;

  WEFT_HD Value operator()(size_t i) const {
    return i > 0 && sorted[i] == sorted[i - 1] ? Value{1, sorted[i]} : Value{};
  }
  static WEFT_HD Value combine(Value a, Value b) {
    return {a.count + b.count, a.least < b.least ? a.least : b.least};
  }
};

}  // namespace weft
