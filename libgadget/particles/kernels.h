#pragma once

#include "libgadget/core/search.h"
#include "libgadget/particles/particle_view.h"
#include "libgadget/particles/sort_key.h"

namespace weft {

struct GatherRows {
  View<const uint32_t> order;
  View<const uint32_t> prev;
  View<uint32_t> next;
  size_t words;

  WEFT_HD void operator()(size_t row) const {
    const size_t from = order[row] * words;
    // Most columns are this narrow, and a loop of unknown length costs more than their copy.
    next[row * words] = prev[from];
    if (words > 1) next[row * words + 1] = prev[from + 1];
    if (words > 2) next[row * words + 2] = prev[from + 2];
    for (size_t word = 3; word < words; ++word) next[row * words + word] = prev[from + word];
  }
};

struct SetTypes {
  ParticleView particles;
  ParticleType type;

  WEFT_HD void operator()(size_t i) const { particles.tag[particles.active[i]].type = type; }
};

struct LinkSlots {
  ParticleView particles;
  uint32_t first_slot;

  WEFT_HD void operator()(size_t i) const { particles.slot[particles.active[i]] = first_slot + i; }
};

struct MakeHilbertKeys {
  static constexpr bool kVectorises = true;

  View<const uint32_t> coordinates;  // x, y and z in turn
  Position shift;
  View<uint64_t> keys;

  WEFT_HD void operator()(size_t i) const {
    keys[i] = hilbert_key({coordinates[3 * i] + shift.x, coordinates[3 * i + 1] + shift.y,
                           coordinates[3 * i + 2] + shift.z});
  }
};

// The top key is the type, or 0 if types mix, and `removed_top` for garbage.
struct AddTopKeys {
  ParticleView particles;
  SortKey packing;
  bool by_type;
  uint32_t removed_top;
  View<uint64_t> keys;
  View<uint32_t> rows;

  WEFT_HD void operator()(size_t i) const {
    const Tag tag = particles.tag[i];
    const uint32_t live_top = by_type ? static_cast<uint32_t>(tag.type) : 0;
    keys[i] = packing.pack(tag.removed ? removed_top : live_top, keys[i]);
    rows[i] = i;
  }
};

struct FindBucketHeads {
  View<const uint64_t> keys;
  int shift;
  View<uint32_t> heads;

  WEFT_HD void operator()(size_t bucket) const {
    heads[bucket] = partition_point<uint32_t>(
        0, keys.size(), [&](uint32_t i) { return keys[i] >> shift < bucket; });
  }
};

struct ListTypes {
  ParticleView particles;
  View<uint8_t> types;

  WEFT_HD void operator()(size_t i) const {
    const Tag tag = particles.tag[i];
    types[i] = tag.removed ? kTypeCount : static_cast<uint8_t>(tag.type);
  }
};

struct WeighType {
  using Value = double;
  ParticleView particles;
  ParticleType type;

  WEFT_HD Value operator()(size_t row) const {
    return particles.tag[row].type == type ? particles.mass[row] : 0;
  }
  static WEFT_HD Value combine(Value a, Value b) { return a + b; }
};

struct KeySlotsByOwner {
  ParticleView particles;
  ParticleType type;
  View<uint64_t> owners;
  View<uint32_t> slots;

  WEFT_HD void operator()(size_t i) const {
    if (particles.tag[i].type != type) return;
    const uint32_t slot = particles.slot[i];
    owners[slot] = i;
    slots[slot] = slot;
  }
};

struct PointOwnersAtSlots {
  ParticleView particles;
  View<const uint64_t> owners;

  WEFT_HD void operator()(size_t slot) const { particles.slot[owners[slot]] = slot; }
};

// Sorts births by type, parent and generation.
struct MakeBirthKeys {
  View<const Birth> births;
  SortKey packing;
  View<uint64_t> keys;
  View<uint32_t> order;

  WEFT_HD void operator()(size_t i) const {
    const Birth birth = births[i];
    keys[i] = packing.pack(static_cast<uint32_t>(birth.type),
                           uint64_t{birth.parent} << 24 | birth.id >> (64 - kMaxGenerations) << 8);
    order[i] = i;
  }
};

struct ListParents {
  View<const Birth> births;
  View<const uint32_t> order;
  View<uint32_t> parents;

  WEFT_HD void operator()(size_t i) const { parents[i] = births[order[i]].parent; }
};

struct NameNewborn {
  ParticleView particles;
  View<const Birth> births;
  View<const uint32_t> order;

  WEFT_HD void operator()(size_t i) const {
    const Birth birth = births[order[i]];
    const uint32_t row = particles.active[i];
    particles.mass[row] = birth.mass;
    particles.id[row] = birth.id;
    particles.tag[row].type = birth.type;
    particles.tag[row].removed = false;
  }
};

struct CountUp {
  View<uint32_t> items;

  WEFT_HD void operator()(size_t i) const { items[i] = i; }
};

struct InvertOrder {
  View<const uint32_t> order;
  View<uint32_t> place;

  WEFT_HD void operator()(size_t i) const { place[order[i]] = i; }
};

}  // namespace weft
