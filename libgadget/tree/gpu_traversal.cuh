#pragma once

#include "libgadget/device/launch.cuh"
#include "libgadget/particles/hilbert.h"
#include "libgadget/tree/group_box.h"

// For blocks of one warp, so that a long walk holds up no others.
namespace weft {

// A pass takes 4 families and can leave 32, at each level.
using WarpStack = uint32_t[28 * kKeyLevels + 4];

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

__device__ inline int32_t warp_max(int32_t value) { return ~warp_min(~value); }

// Around the lanes that are included, of which there must be one.
__device__ inline GroupBox warp_box(Position position, bool included, float unit_per_box) {
  const int first = __ffs(__ballot_sync(kWholeWarp, included)) - 1;
  const Position anchor{__shfl_sync(kWholeWarp, position.x, first),
                        __shfl_sync(kWholeWarp, position.y, first),
                        __shfl_sync(kWholeWarp, position.z, first)};
  const auto offset = included ? vec_cast<int32_t>(position - anchor) : Vec3<int32_t>{};
  return {anchor,
          {warp_min(offset.x), warp_min(offset.y), warp_min(offset.z)},
          {warp_max(offset.x), warp_max(offset.y), warp_max(offset.z)},
          unit_per_box};
}

template <class T>
__device__ void warp_append(T* list, int& count, bool chosen, const T& value) {
  const unsigned lanes = __ballot_sync(kWholeWarp, chosen);
  if (chosen) list[count + __popc(lanes & ((1U << threadIdx.x) - 1))] = value;
  count += __popc(lanes);
}

// Deals the points of all lanes' leaves out to the lanes, a warp's worth at a time.
template <class Visit>
__device__ __forceinline__ void warp_visit_leaves(uint32_t first, uint32_t count, Visit visit) {
  if (!__any_sync(kWholeWarp, count != 0)) return;
  uint32_t end = count;
  for (int step = 1; step < kWarpSize; step *= 2) {
    const uint32_t before = __shfl_up_sync(kWholeWarp, end, step);
    if (threadIdx.x >= step) end += before;
  }
  const uint32_t total = __shfl_sync(kWholeWarp, end, kWarpSize - 1);
  const uint32_t point_minus_item = first - (end - count);
  for (uint32_t dealt = 0; dealt < total; dealt += kWarpSize) {
    const uint32_t item = min(dealt + threadIdx.x, total - 1);
    int owner = 0;
    for (int step = kWarpSize / 2; step > 0; step /= 2) {
      if (__shfl_sync(kWholeWarp, end, owner + step - 1) <= item) owner += step;
    }
    visit(item + __shfl_sync(kWholeWarp, point_minus_item, owner), dealt + threadIdx.x < total);
  }
}

// All lanes call open(family, child, present), which says whether to open it, and visit(point,
// present) for the points of opened leaves. Lanes with nothing present get a node or point that may
// be read.
template <class Open, class Visit>
__device__ __forceinline__ void warp_traverse(const TreeView& tree, WarpStack& stack, Open open,
                                              Visit visit) {
  __syncwarp();
  if (threadIdx.x == 0) stack[0] = 0;
  for (int stacked = 1; stacked > 0;) {
    __syncwarp();
    const int place = stacked - 1 - static_cast<int>(threadIdx.x / 8);
    const uint32_t family = stack[max(place, 0)];
    const uint32_t child = threadIdx.x % 8;
    stacked = max(stacked - kWarpSize / 8, 0);
    const uint32_t count = tree.families[family].count[child];
    const uint32_t link = tree.families[family].link[child];
    const bool opened = open(family, child, place >= 0 && count != 0);
    __syncwarp();
    warp_append(stack, stacked, opened && count >= kParentBit, link);
    warp_visit_leaves(link, opened && count < kParentBit ? count : 0, visit);
  }
  __syncwarp();
}

}  // namespace weft
