#pragma once

#include "libgadget/tree/cpu_walk.h"

namespace weft {

// Defined by gpu_walk.cuh, for the interactions that a .cu file names.
template <class Interaction>
void gpu_walk(const TreeView& tree, const Interaction& interaction);
template <class Interaction>
void gpu_sum_pairs(const PointsView& points, const Interaction& interaction);

// Sums an Interaction (see group_box.h) from all the points on each that is not a ghost.
template <class Interaction>
void sum_interactions(const Points& points, const Interaction& interaction) {
  if (points.size() == 0) return;
  Device& device = points.device();
  if constexpr (WEFT_WITH_CUDA) {
    if (points.is_few()) {
      const Phase phase(device, "direct sum");
      return gpu_sum_pairs(points.view(), interaction);
    }
  }
  const Octree tree(points);
  const Phase phase(device, "tree walk");
  if constexpr (WEFT_WITH_CUDA) {
    if (device.is_gpu()) return gpu_walk(tree.view(), interaction);
  }
  cpu_walk(tree.view(), interaction);
}

}  // namespace weft
