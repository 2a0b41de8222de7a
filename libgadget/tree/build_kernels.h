#pragma once

#include "libgadget/core/atomic.h"
#include "libgadget/core/lanes.h"
#include "libgadget/core/search.h"
#include "libgadget/particles/hilbert.h"
#include "libgadget/tree/octree.h"

// A cell has children if it holds more than kLeafSize points, which its first point can tell from
// the key kLeafSize places on. So every point counts the parents that begin with it, a scan numbers
// them depth first, and no pass waits for another level.
namespace weft {

// Cells above this level always have children, which keeps groups within half the box.
inline constexpr int kFirstLeafLevel = 2;
inline constexpr float kBoxesPerQuantum = 1 / kQuantaPerBox;

struct TreeKeys {
  View<const uint64_t> keys;
  int depth;

  // The shallowest level at which this point is the first of its cell.
  WEFT_HD int first_level(size_t point) const {
    return point == 0 ? 0 : common_level(keys[point - 1], keys[point]) + 1;
  }
  WEFT_HD int parents_beginning_at(size_t point) const {
    const int crowded =
        point + kLeafSize < keys.size() ? common_level(keys[point], keys[point + kLeafSize]) : 0;
    const int last_level = larger(smaller(crowded, depth - 1), kFirstLeafLevel - 1);
    return larger(last_level - first_level(point) + 1, 0);
  }
};

// What the build keeps about a family.
struct FamilyPlan {
  uint32_t bounds[9];  // child c holds the points [bounds[c], bounds[c + 1])
  int level;           // of the parent
  uint32_t pending;    // arrivals still due before the parent can be summed
};

struct CountParents {
  TreeKeys tree;
  View<uint32_t> counts;

  WEFT_HD void operator()(size_t point) const {
    counts[point] = point < tree.keys.size() ? tree.parents_beginning_at(point) : 0;
  }
};

struct BeginFamilies {
  TreeKeys tree;
  View<const uint32_t> first_family;
  View<FamilyPlan> plans;

  WEFT_HD void operator()(size_t point) const {
    for (uint32_t family = first_family[point]; family < first_family[point + 1]; ++family) {
      plans[family].bounds[0] = point;
      plans[family].level =
          tree.first_level(point) + static_cast<int>(family - first_family[point]);
      plans[family].pending = 1;
    }
  }
};

struct FindChildEnds {
  TreeKeys tree;
  View<FamilyPlan> plans;

  WEFT_HD void operator()(size_t node) const {
    FamilyPlan& plan = plans[node / 8];
    const uint32_t first = plan.bounds[0];
    const uint64_t child_keys = keys_per_cell(plan.level + 1);
    const uint64_t end_key = (tree.keys[first] & -(8 * child_keys)) + (node % 8 + 1) * child_keys;
    const auto before = [&](uint32_t point) { return tree.keys[point] < end_key; };
    // Most cells are small, so the search widens from their start.
    const uint32_t room = tree.keys.size() - first;
    uint64_t width = 4 * kLeafSize;
    while (width < room && before(first + width)) width *= 8;
    plan.bounds[node % 8 + 1] =
        partition_point<uint32_t>(first, first + smaller<uint64_t>(width, room), before);
  }
};

// A point, or a node taken as a whole.
struct Lump {
  Position centre;
  float mass;
  float spread;
  float radius;
};

// Sums lumps of one cell of this level, 1 or deeper. `lump(0)` must lie in it.
template <class LumpAt>
WEFT_HD Lump merge_lumps(uint32_t count, int level, LumpAt lump) {
  const Position origin = lump(0).centre;
  Lump whole{};
  Vec3f moment;
  for (uint32_t i = 0; i < count; ++i) {
    const Lump part = lump(i);
    whole.mass += part.mass;
    moment += separation(part.centre, origin) * part.mass;
  }
  const Vec3f mean = moment * (whole.mass > 0 ? 1 / whole.mass : 0);
  const uint32_t within = (1U << (32 - level)) - 1;
  Vec3f to_corner;
  WEFT_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    // Rounding must not carry the centre out of the cell.
    const int64_t rounded = (origin[axis] & within) + static_cast<int64_t>(std::rint(mean[axis]));
    const uint32_t inside = smaller<int64_t>(larger<int64_t>(rounded, 0), within);
    whole.centre[axis] = (origin[axis] & ~within) | inside;
    to_corner[axis] = static_cast<float>(larger(inside, within - inside));
  }
  for (uint32_t i = 0; i < count; ++i) {
    const Lump part = lump(i);
    const Vec3f offset = separation(part.centre, whole.centre) * kBoxesPerQuantum;
    whole.spread += part.spread + part.mass * dot(offset, offset);
    whole.radius = larger(whole.radius, norm(offset) + part.radius);
  }
  whole.radius = smaller(whole.radius, norm(to_corner) * kBoxesPerQuantum);
  return whole;
}

WEFT_HD void store_lump(Family& family, uint32_t child, const Lump& lump) {
  family.x[child] = lump.centre.x;
  family.y[child] = lump.centre.y;
  family.z[child] = lump.centre.z;
  family.mass[child] = lump.mass;
  family.spread[child] = lump.spread;
  family.radius[child] = lump.radius;
}

struct LinkChildrenAndSumLeaves {
  TreeKeys tree;
  PointsView points;
  View<const uint32_t> first_family;
  View<FamilyPlan> plans;
  View<Family> families;
  View<uint32_t> parents;

  WEFT_HD void operator()(size_t node) const {
    FamilyPlan& plan = plans[node / 8];
    Family& family = families[node / 8];
    const uint32_t child = node % 8;
    const uint32_t first = plan.bounds[child];
    const uint32_t count = plan.bounds[child + 1] - first;
    const int level = plan.level + 1;
    if (level < kFirstLeafLevel ? count > 0 : count > kLeafSize && level < tree.depth) {
      const uint32_t own_family = first_family[first] + level - tree.first_level(first);
      family.link[child] = own_family;
      family.count[child] = count | kParentBit;
      parents[own_family] = node;
      atomic_add(plan.pending, 1U);
      return;
    }
    family.link[child] = first;
    family.count[child] = count;
    const auto point = [&](uint32_t i) {
      return Lump{points.position(first + i), points.mass[first + i], 0, 0};
    };
    store_lump(family, child, count > 0 ? merge_lumps(count, level, point) : Lump{});
  }
};

// Whoever finishes a family last sums it, in the children's order, and goes on to its parent's.
struct SumParents {
  View<FamilyPlan> plans;
  View<Family> families;
  View<uint32_t> parents;

  WEFT_HD void operator()(size_t index) const {
    while (index != 0 && arrives_last(plans[index].pending)) {
      const Family& family = families[index];
      uint32_t filled = 0;
      while (family.count[filled] == 0) ++filled;
      const auto child = [&](uint32_t i) {
        const bool empty = family.count[i] == 0;
        const uint32_t c = empty ? filled : i;
        return Lump{{family.x[c], family.y[c], family.z[c]},
                    family.mass[i],
                    family.spread[i],
                    family.radius[i]};
      };
      const uint32_t parent = parents[index];
      store_lump(families[parent / 8], parent % 8, merge_lumps(8, plans[index].level, child));
      index = parent / 8;
    }
  }
};

// Raises the reach of a leaf and of its ancestors to that of its points.
struct RaiseReaches {
  View<const float> point_reach;
  View<const Family> families;
  View<const uint32_t> parents;
  View<float> node_reach;

  WEFT_HD void operator()(size_t node) const {
    const Family& family = families[node / 8];
    if (family.count[node % 8] >= kParentBit) return;
    float reach = 0;
    for (uint32_t i = 0; i < family.count[node % 8]; ++i) {
      reach = larger(reach, point_reach[family.link[node % 8] + i]);
    }
    while (atomic_raise(node_reach[node], reach) && node >= 8) node = parents[node / 8];
  }
};

// Cuts each run of small siblings into groups of equal size. They are then nearly full, and no
// wider than the cells around them.
struct FormGroups {
  static constexpr uint32_t kSmallCell = 4 * kGroupSize;

  View<const FamilyPlan> plans;
  View<const Family> families;
  View<Group> groups;
  View<uint32_t> group_count;

  static WEFT_HD bool is_large(uint32_t count, int level) {
    return count > kSmallCell || level < kFirstLeafLevel;
  }

  WEFT_HD void operator()(size_t index) const {
    const FamilyPlan& plan = plans[index];
    if (!is_large(plan.bounds[8] - plan.bounds[0], plan.level)) return;
    uint32_t begin = plan.bounds[0];
    for (int child = 0; child < 8; ++child) {
      const uint32_t count = families[index].count[child];
      if (count < kParentBit || !is_large(count - kParentBit, plan.level + 1)) continue;
      cut(begin, plan.bounds[child] - begin);
      begin = plan.bounds[child + 1];
    }
    cut(begin, plan.bounds[8] - begin);
  }

  WEFT_HD void cut(uint32_t first, uint32_t count) const {
    if (count == 0) return;
    const uint32_t parts = ceil_div(count, kGroupSize);
    const uint32_t place = atomic_add(group_count[0], parts);
    for (uint32_t part = 0; part < parts; ++part) {
      const uint32_t size = count / parts + (part < count % parts ? 1 : 0);
      groups[place + part] = {first, size};
      first += size;
    }
  }
};

}  // namespace weft
