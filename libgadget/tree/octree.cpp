#include "libgadget/tree/octree.h"

#include "libgadget/tree/build_kernels.h"

namespace weft {

Octree::Octree(const Points& points) : points_(points.view()), group_count_(points.device(), 1) {
  Device& device = points.device();
  const Phase phase(device, "tree build");
  const size_t count = points.size();
  const Buffer<uint64_t> sorted_keys = points.keys();
  const TreeKeys keys{sorted_keys.view(), std::max(points.depth(), kFirstLeafLevel)};

  Buffer<uint32_t> first_family(device, count + 1);
  device.zero(group_count_.view());
  device.for_each(count + 1, CountParents{keys, first_family.view()});
  device.exclusive_sum(first_family.view());
  const size_t family_count = device.read(first_family.view(), count);

  Buffer<FamilyPlan> plans(device, family_count);
  families_ = Buffer<Family>(device, family_count);
  parents_ = Buffer<uint32_t>(device, family_count);
  // Only the last group of a run of siblings counts as short, and each family begins one run and
  // ends one of its parent's at most.
  groups_ = Buffer<Group>(device, count / kGroupSize + 2 * family_count);
  device.for_each(count, BeginFamilies{keys, first_family.view(), plans.view()});
  device.for_each(8 * family_count, FindChildEnds{keys, plans.view()});
  device.for_each(8 * family_count,
                  LinkChildrenAndSumLeaves{keys, points_, first_family.view(), plans.view(),
                                           families_.view(), parents_.view()});
  device.for_each(family_count, SumParents{plans.view(), families_.view(), parents_.view()});
  device.for_each(family_count,
                  FormGroups{plans.view(), families_.view(), groups_.view(), group_count_.view()});
}

Buffer<float> Octree::node_reaches(Device& device, View<const float> point_reach) const {
  const Phase phase(device, "tree build");
  Buffer<float> reaches(device, 8 * families_.size());
  device.zero(reaches.view());
  device.for_each(reaches.size(),
                  RaiseReaches{point_reach, families_.view(), parents_.view(), reaches.view()});
  return reaches;
}

}  // namespace weft
