#pragma once

#include "libgadget/core/lanes.h"
#include "libgadget/core/position.h"
#include "libgadget/device/view.h"

namespace weft {

// The box that a stretch of keys fills, if their number is a power of two and they are aligned.
struct Region {
  static constexpr uint32_t kSeveral = UINT32_MAX;

  Position centre;
  Position half;   // of its sides
  uint32_t owner;  // or kSeveral, and then its parts follow
  uint32_t next;   // the region after it and its parts

  WEFT_HD bool holds(Position position) const {
    const Position inside = position - centre + half;
    return inside.x <= 2 * half.x - 1 && inside.y <= 2 * half.y - 1 && inside.z <= 2 * half.z - 1;
  }

  // For one sphere or a SIMD pack of them, in quanta.
  template <class Bits, class Real>
  WEFT_HD auto touches(const Vec3<Bits>& at, Real reach) const {
    // More than floats can lose on distances across the box.
    constexpr float kRounding = 1024;
    const auto gap = [](Bits offset, uint32_t half_side) {
      return larger(
          magnitude(signed_to_float(offset)) - (static_cast<float>(half_side) + kRounding), Real{});
    };
    const Vec3<Real> gaps{gap(at.x - centre.x, half.x), gap(at.y - centre.y, half.y),
                          gap(at.z - centre.z, half.z)};
    return dot(gaps, gaps) <= reach * reach;
  }
};

struct DomainView {
  View<const Region> foreign;  // all that this rank does not own, in order of key
  uint32_t rank;

  WEFT_HD uint32_t owner(Position position) const {
    return first_owner([&](const Region& region) { return region.holds(position); });
  }
  WEFT_HD bool reaches_foreign(Position position, float reach) const {
    return first_owner([&](const Region& region) { return region.touches(position, reach); }) !=
           rank;
  }

  // Of the regions that pass the test, or else this rank.
  template <class Test>
  WEFT_HD uint32_t first_owner(Test test) const {
    for (uint32_t index = 0; index < foreign.size();) {
      const Region& region = foreign[index];
      const bool passes = test(region);
      if (passes && region.owner != Region::kSeveral) return region.owner;
      index = passes ? index + 1 : region.next;
    }
    return rank;
  }
};

}  // namespace weft
