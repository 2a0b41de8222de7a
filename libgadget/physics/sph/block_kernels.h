#pragma once

#include "libgadget/physics/sph/gas.h"
#include "libgadget/physics/sph/target_reach.h"

namespace weft {

// Holds until one of the block's particles is kicked, or gets a new radius.
struct BlockBound {
  Position centre;
  float extent;  // in quanta, taken back to the start of the long step
  float speed;   // the largest momentum
  float radius;  // the largest smoothing length, until the steps end
};

// Runs of gas slots, which lie close together since the last sort.
struct BlocksView {
  static constexpr uint32_t kSize = 16;

  GasView gas;
  View<uint8_t> is_stale;
  View<uint32_t> next_end;
  View<BlockBound> bounds;

  WEFT_HD uint32_t count(size_t block) const {
    return smaller(kSize, static_cast<uint32_t>(gas.size() - block * kSize));
  }
  // The first end of a step from this tick on.
  WEFT_HD uint32_t renew_next_end(size_t block, uint32_t from) const {
    if (is_stale[block] == 0 && next_end[block] >= from) return next_end[block];
    uint32_t next = kGasTicksPerLongStep;
    for (uint32_t i = 0; i < count(block); ++i) {
      const uint32_t end = gas.clock[block * kSize + i].end;
      next = end >= from ? smaller(next, end) : next;
    }
    return next_end[block] = next;
  }
};

// Some slots of each block: a bit for each, and their number, which a scan turns into a place.
struct BlockChoice {
  View<uint32_t> bits;
  View<uint32_t> places;  // one more than blocks

  WEFT_HD void set(size_t block, uint32_t chosen, uint32_t count) const {
    bits[block] = chosen;
    places[block] = count;
    if (block + 1 == bits.size()) places[block + 1] = 0;
  }
};

struct ListChosenSlots {
  BlockChoice choice;
  View<uint32_t> slots;

  WEFT_HD void operator()(size_t block) const {
    uint32_t place = choice.places[block];
    for (uint32_t bits = choice.bits[block]; bits != 0; bits &= bits - 1) {
      slots[place++] = block * BlocksView::kSize + lowest_bit(bits);
    }
  }
};

struct ChooseActiveGas {
  BlocksView blocks;
  BlockChoice choice;

  WEFT_HD void operator()(size_t block) const {
    uint32_t bits = 0;
    uint32_t count = 0;
    if (blocks.renew_next_end(block, blocks.gas.now) == blocks.gas.now) {
      for (uint32_t i = 0; i < blocks.count(block); ++i) {
        const uint32_t is_target = blocks.gas.is_target(block * BlocksView::kSize + i) ? 1 : 0;
        bits |= is_target << i;
        count += is_target;
      }
    }
    choice.set(block, bits, count);
  }
};

struct BoundStaleBlocks {
  BlocksView blocks;
  float quanta_per_length;

  WEFT_HD void operator()(size_t block) const {
    if (blocks.is_stale[block] == 0) return;
    blocks.is_stale[block] = 0;
    const GasView& gas = blocks.gas;
    const uint32_t first = block * BlocksView::kSize;
    const uint32_t last = first + blocks.count(block) - 1;
    Position at[BlocksView::kSize];
    Vec3f low{};
    Vec3f high{};
    float squared_speed = 0;
    float radius = 0;
    WEFT_UNROLL
    for (uint32_t i = 0; i < BlocksView::kSize; ++i) {
      const uint32_t slot = smaller(first + i, last);
      const uint32_t row = gas.row[slot];
      at[i] = gas.prediction.position(gas.particles, row);
      const Vec3f offset = separation(at[i], at[0]);
      low = {smaller(low.x, offset.x), smaller(low.y, offset.y), smaller(low.z, offset.z)};
      high = {larger(high.x, offset.x), larger(high.y, offset.y), larger(high.z, offset.z)};
      const Vec3f momentum = gas.particles.momentum[row];
      squared_speed = larger(squared_speed, dot(momentum, momentum));
      const uint32_t widest = gas.smoothing[slot].divergence > 0 ? gas.clock[slot].end : gas.now;
      radius = larger(radius, gas.smoothing[slot].radius * gas.stretch_at(slot, widest));
    }
    const Position centre = at[0] + wrap_quanta((low + high) * 0.5F);
    float squared_extent = 0;
    WEFT_UNROLL
    for (const Position position : at) {
      const Vec3f offset = separation(position, centre);
      squared_extent = larger(squared_extent, dot(offset, offset));
    }
    const float speed = std::sqrt(squared_speed);
    blocks.bounds[block] = {centre, std::sqrt(squared_extent) - speed * gas.prediction.drifted(),
                            speed, radius * quanta_per_length};
  }
};

struct LargestBlockRadius {
  using Value = float;
  View<const BlockBound> bounds;

  WEFT_HD Value operator()(size_t block) const { return bounds[block].radius; }
  static WEFT_HD Value combine(Value a, Value b) { return larger(a, b); }
};

struct ChooseNearBlocks {
  // More than rounding can add: a factor, and quanta.
  static constexpr float kWidening = 1.001F;
  static constexpr float kRounding = 16;

  BlocksView blocks;
  Position shift;
  TargetReach reach;
  BlockChoice choice;

  WEFT_HD void operator()(size_t block) const {
    const BlockBound bound = blocks.bounds[block];
    const float strayed = bound.speed * blocks.gas.prediction.drifted() * kWidening;
    const TargetReach::Probe probe{bound.centre + shift, bound.radius * kWidening,
                                   (bound.extent + strayed) * kWidening + kRounding};
    const uint32_t count = reach.farthest(probe, true) > 0 ? blocks.count(block) : 0;
    choice.set(block, (1U << count) - 1, count);
  }
};

struct MarkKickedBlocks {
  ParticleView particles;
  View<uint8_t> is_stale;

  WEFT_HD void operator()(size_t i) const {
    const uint32_t row = particles.active[i];
    if (particles.tag[row].type != ParticleType::gas) return;
    is_stale[particles.slot[row] / BlocksView::kSize] = 1;
  }
};

struct FindNextGasEnd {
  struct Value {
    uint32_t tick = kGasTicksPerLongStep;
  };
  BlocksView blocks;

  WEFT_HD Value operator()(size_t block) const {
    return {blocks.renew_next_end(block, blocks.gas.now + 1)};
  }
  static WEFT_HD Value combine(Value a, Value b) { return {smaller(a.tick, b.tick)}; }
};

}  // namespace weft
