#pragma once

#include "libgadget/device/launch.cuh"
#include "libgadget/particles/hilbert.h"
#include "libgadget/tree/group_box.h"

namespace weft {

struct WarpStorage {
  // A pass takes 4 families and can leave 32, at each level.
  uint32_t stack[28 * kKeyLevels + 4];
  float4 far[2 * kWarpSize];
  float4 near[2 * kWarpSize];
};

__device__ inline int32_t warp_min(int32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(kWholeWarp, value);
#else
  for (int step = 1; step < kWarpSize; step *= 2) {
    value = min(value, __shfl_xor_sync(kWholeWarp, value, step));
  }
  return value;
#endif
}

// One warp's walk. It first tests a node per lane, and then holds a target per lane while the
// sources are broadcast from shared memory.
template <class Interaction>
class WarpWalk {
 public:
  __device__ WarpWalk(const TreeView& tree, const Interaction& interaction, WarpStorage& storage,
                      const GroupBox& box, Position target)
      : tree_(tree),
        interaction_(interaction),
        storage_(storage),
        box_(box),
        target_(box.see(target.x, target.y, target.z).offset) {}

  __device__ void walk(float tolerance) {
    if (lane_ == 0) storage_.stack[0] = 0;
    for (int stacked = 1; stacked > 0;) {
      __syncwarp();
      const int place = stacked - 1 - lane_ / 8;
      const Family& family = tree_.families[storage_.stack[max(place, 0)]];
      stacked = max(stacked - kWarpSize / 8, 0);

      const int child = lane_ % 8;
      const uint32_t count = family.count[child];
      const uint32_t link = family.link[child];
      const float mass = family.mass[child];
      const auto seen = box_.see(family.x[child], family.y[child], family.z[child]);
      const auto verdict = judge_node(interaction_, seen.distance_squared, family.radius[child],
                                      family.spread[child], tolerance);
      const bool present = place >= 0 && count != 0 && verdict.in_reach;
      const bool opened = present && !verdict.accepted;
      const bool is_parent = count >= kParentBit;

      __syncwarp();
      append(storage_.stack, stacked, opened && is_parent, link);
      take(seen, mass, present && verdict.accepted);
      visit_leaves(link, opened && !is_parent ? count : 0);
    }
    __syncwarp();
    for (int i = 0; i < far_count_; ++i) add<false>(storage_.far[i]);
    for (int i = 0; i < near_count_; ++i) add<true>(storage_.near[i]);
    source_count += far_count_ + near_count_;
  }

  Sums<float, Interaction::kSums> sums{};
  uint32_t source_count = 0;

 private:
  template <class T>
  __device__ void append(T* list, int& count, bool chosen, const T& value) const {
    const unsigned lanes = __ballot_sync(kWholeWarp, chosen);
    if (chosen) list[count + __popc(lanes & ((1U << lane_) - 1))] = value;
    count += __popc(lanes);
  }

  // Deals the points of all lanes' leaves out to the lanes, a warp's worth at a time.
  __device__ void visit_leaves(uint32_t first, uint32_t count) {
    if (!__any_sync(kWholeWarp, count != 0)) return;
    uint32_t end = count;
    for (int step = 1; step < kWarpSize; step *= 2) {
      const uint32_t before = __shfl_up_sync(kWholeWarp, end, step);
      if (lane_ >= step) end += before;
    }
    const uint32_t total = __shfl_sync(kWholeWarp, end, kWarpSize - 1);
    const uint32_t point_minus_item = first - (end - count);
    for (uint32_t dealt = 0; dealt < total; dealt += kWarpSize) {
      const uint32_t item = min(dealt + lane_, total - 1);
      int owner = 0;
      for (int step = kWarpSize / 2; step > 0; step /= 2) {
        if (__shfl_sync(kWholeWarp, end, owner + step - 1) <= item) owner += step;
      }
      const uint32_t point = item + __shfl_sync(kWholeWarp, point_minus_item, owner);
      const PointsView& points = tree_.points;
      take(box_.see(points.x[point], points.y[point], points.z[point]), points.mass[point],
           dealt + lane_ < total);
    }
  }

  __device__ __forceinline__ void take(const Sighting<float>& seen, float mass, bool chosen) {
    const float4 source{seen.offset.x, seen.offset.y, seen.offset.z, mass};
    const bool near = seen.distance_squared < interaction_.near_squared;
    append(storage_.far, far_count_, chosen && !near && seen.distance_squared < 1, source);
    append(storage_.near, near_count_, chosen && near, source);
    if (far_count_ >= kWarpSize) consume<false>(storage_.far, far_count_);
    if (near_count_ >= kWarpSize) consume<true>(storage_.near, near_count_);
  }

  template <bool kNear>
  __device__ __forceinline__ void consume(const float4* list, int& count) {
    count -= kWarpSize;
    source_count += kWarpSize;
    __syncwarp();
#pragma unroll(kNear ? 8 : 16)
    for (int i = 0; i < kWarpSize; ++i) add<kNear>(list[count + i]);
    __syncwarp();
  }

  template <bool kNear>
  __device__ __forceinline__ void add(float4 source) {
    const Vec3f offset = Vec3f{source.x, source.y, source.z} - target_;
    if constexpr (kNear) {
      interaction_.add_near(sums, offset, source.w);
    } else {
      interaction_.add_far(sums, offset, source.w);
    }
  }

  const TreeView& tree_;
  const Interaction& interaction_;
  WarpStorage& storage_;
  const GroupBox box_;
  const Vec3f target_;
  const int lane_ = threadIdx.x % kWarpSize;
  int far_count_ = 0;
  int near_count_ = 0;
};

// A block is one warp, so that a long walk holds up no others.
template <class Interaction>
__global__ void __launch_bounds__(kWarpSize, 32)
    walk_groups(const __grid_constant__ TreeView tree,
                const __grid_constant__ Interaction interaction) {
  __shared__ WarpStorage storage;
  if (blockIdx.x >= tree.group_count[0]) return;
  const Group group = tree.groups[blockIdx.x];
  const uint32_t point = group.first + min(threadIdx.x, group.count - 1);
  const uint32_t origin = tree.points.origin[point];
  const bool is_target = threadIdx.x < group.count && origin < kGhostBit;
  const unsigned targets = __ballot_sync(kWholeWarp, is_target);
  if (targets == 0) return;

  const Position position = tree.points.position(point);
  const Position anchor = tree.points.position(group.first + __ffs(targets) - 1);
  const auto offset = is_target ? vec_cast<int32_t>(position - anchor) : Vec3<int32_t>{};
  const GroupBox box(anchor, {warp_min(offset.x), warp_min(offset.y), warp_min(offset.z)},
                     {~warp_min(~offset.x), ~warp_min(~offset.y), ~warp_min(~offset.z)},
                     interaction.reaches_per_box);
  // Floats that are not negative order as their bits do.
  const float tolerance = __int_as_float(
      warp_min(__float_as_int(is_target ? interaction.tolerance(origin) : INFINITY)));

  WarpWalk<Interaction> walk(tree, interaction, storage, box, position);
  walk.walk(tolerance);
  if (is_target) interaction.store(point, origin, walk.sums, walk.source_count);
}

// A warp takes one target, and its lanes share the sources.
template <class Interaction>
__global__ void __launch_bounds__(kBlockSize)
    sum_pairs(const __grid_constant__ PointsView points,
              const __grid_constant__ Interaction interaction) {
  const uint32_t point = (blockIdx.x * kBlockSize + threadIdx.x) / kWarpSize;
  const uint32_t count = points.size();
  if (point >= count || !points.is_target(point)) return;
  const GroupBox box(points.position(point), {}, {}, interaction.reaches_per_box);
  Sums<float, Interaction::kSums> sums{};
  uint32_t source_count = 0;
#pragma unroll 4
  for (uint32_t source = threadIdx.x % kWarpSize; source < count; source += kWarpSize) {
    const Vec3f offset = box.see(points.x[source], points.y[source], points.z[source]).offset;
    const float mass = points.mass[source];
    if (dot(offset, offset) >= 1) continue;
    interaction.add_near(sums, offset, mass);
    ++source_count;
  }
  for (int step = 1; step < kWarpSize; step *= 2) {
    for (float& sum : sums.of) sum += __shfl_xor_sync(kWholeWarp, sum, step);
    source_count += __shfl_xor_sync(kWholeWarp, source_count, step);
  }
  if (threadIdx.x % kWarpSize == 0)
    interaction.store(point, points.origin[point], sums, source_count);
}

template <class Interaction>
void gpu_walk(const TreeView& tree, const Interaction& interaction) {
  walk_groups<<<tree.groups.size(), kWarpSize>>>(tree, interaction);
  check_cuda(cudaGetLastError());
}

template <class Interaction>
void gpu_sum_pairs(const PointsView& points, const Interaction& interaction) {
  sum_pairs<<<ceil_div(points.size() * kWarpSize, kBlockSize), kBlockSize>>>(points, interaction);
  check_cuda(cudaGetLastError());
}

}  // namespace weft

#define WEFT_WALK(...)                                         \
  template void gpu_walk(const TreeView&, const __VA_ARGS__&); \
  template void gpu_sum_pairs(const PointsView&, const __VA_ARGS__&)
