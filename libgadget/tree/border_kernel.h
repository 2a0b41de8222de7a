#pragma once

#include "libgadget/core/atomic.h"
#include "libgadget/domain/domain_view.h"
#include "libgadget/tree/octree.h"

namespace weft {

struct SplitGroups {
  TreeView tree;
  DomainView domain;
  Position shift;
  float reach;
  View<Group> halves;  // for inner groups, and for those at the border
  View<uint32_t> counts;

  WEFT_HD void operator()(size_t index) const {
    if (index >= tree.group_count[0]) return;
    const Group group = tree.groups[index];
    const Position middle = tree.points.position(group.first + group.count / 2);
    float squared_extent = 0;
    for (uint32_t point = group.first; point < group.first + group.count; ++point) {
      const Vec3f offset = separation(tree.points.position(point), middle);
      squared_extent = larger(squared_extent, dot(offset, offset));
    }
    // A search pads its radii by less.
    const float wide = (std::sqrt(squared_extent) + reach) * 1.001F;
    const size_t side = domain.reaches_foreign(middle - shift, wide) ? 1 : 0;
    halves[side * tree.groups.size() + atomic_add(counts[side], 1U)] = group;
  }
};

}  // namespace weft
