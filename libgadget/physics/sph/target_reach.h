#pragma once

#include "libgadget/core/bits.h"
#include "libgadget/particles/hilbert.h"
#include "libgadget/tree/octree.h"

namespace weft {

// The spheres of the active gas, as a tree whose points have their reaches in the place of masses.
// Lengths are in quanta.
struct TargetReach {
  // A node this much smaller than the reach stands for its points.
  static constexpr float kSmallNode = 0.25F;

  // Gas within `extent` of a place, whose own reach is `own` at most.
  struct Probe {
    Position at;
    float own;
    float extent;
  };

  TreeView targets;
  View<const float> node_reach;

  // How far away a target may be that reaches the probe, or that the probe reaches; 0 without one.
  // If `any` will do, it is that of the first.
  WEFT_HD float farthest(const Probe& probe, bool any) const {
    uint32_t stack[7 * kKeyLevels + 1];
    stack[0] = 0;
    float found = 0;
    for (int stacked = 1; stacked > 0;) {
      const uint32_t index = stack[--stacked];
      const Family& family = targets.families[index];
      const float* reaches = &node_reach[8 * size_t{index}];
      uint32_t near = 0;
      for (int child = 0; child < 8; ++child) {
        const bool touches = within(
            separation({family.x[child], family.y[child], family.z[child]}, probe.at),
            larger(probe.own, reaches[child]) + probe.extent + family.radius[child] * 0x1p32F);
        near |= static_cast<uint32_t>(touches & (family.count[child] != 0)) << child;
      }
      for (; near != 0; near &= near - 1) {
        const int child = lowest_bit(near);
        const float reach = larger(probe.own, reaches[child]) + probe.extent;
        if (reach <= found) continue;
        if (family.radius[child] * 0x1p32F < kSmallNode * reach) {
          found = reach;
        } else if (family.count[child] >= kParentBit) {
          stack[stacked++] = family.link[child];
        } else {
          found = larger(found, farthest_in_leaf(family.link[child], family.count[child], probe));
        }
        if (found > 0 && any) return found;
      }
    }
    return found;
  }

  static WEFT_HD bool within(Vec3f offset, float reach) {
    const float wide = reach * 1.0001F + 2;
    return dot(offset, offset) <= wide * wide;
  }

  WEFT_HD float farthest_in_leaf(uint32_t first, uint32_t count, const Probe& probe) const {
    float found = 0;
    for (uint32_t point = first; point < first + count; ++point) {
      const float reach = larger(probe.own, targets.points.mass[point]) + probe.extent;
      if (within(separation(targets.points.position(point), probe.at), reach))
        found = larger(found, reach);
    }
    return found;
  }
};

}  // namespace weft
