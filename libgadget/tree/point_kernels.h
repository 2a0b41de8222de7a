#pragma once

#include "libgadget/particles/hilbert.h"
#include "libgadget/tree/points.h"

namespace weft {

struct CopySupply {
  PointSupply supply;
  PointsView points;

  WEFT_HD void operator()(size_t i) const {
    const uint32_t origin = supply.origin(i);
    const float mass =
        origin < kGhostBit ? supply.mass[origin] : supply.ghost_mass[origin - kGhostBit];
    points.set(i, supply.shifted(origin), mass, origin);
  }
};

struct KeyPoints {
  static constexpr bool kVectorises = true;

  PointsView points;
  View<uint64_t> keys;

  WEFT_HD void operator()(size_t i) const { keys[i] = hilbert_key(points.position(i)); }
};

struct GatherPoints {
  View<const uint32_t> chosen;
  PointsView prev;
  PointsView next;

  WEFT_HD void operator()(size_t i) const {
    const uint32_t from = chosen[i];
    next.set(i, prev.position(from), prev.mass[from], prev.origin[from]);
  }
};

}  // namespace weft
