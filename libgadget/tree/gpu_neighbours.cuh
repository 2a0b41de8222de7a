#pragma once

#include <bit>

#include "libgadget/tree/gpu_traversal.cuh"
#include "libgadget/tree/neighbours.h"

namespace weft {

// One warp's search, with a target in each lane. Only a fifth of the sources near a group are in
// range of any one target, so the lanes first mark theirs with a cheap test, and then each goes
// through its own marks.
template <class Neighbourhood>
class WarpNeighbours {
  using Source = std::remove_cvref_t<decltype(Neighbourhood::sources[0])>;
  static constexpr int kQuads = sizeof(Source) / sizeof(uint4);
  static constexpr int kWords = 4;
  static constexpr int kChunk = kWords * kWarpSize;
  static constexpr int kListed = 7 * kChunk;
  struct Quads {
    uint4 of[kQuads];
  };

 public:
  using Target = typename Neighbourhood::template Target<float>;
  struct Storage {
    WarpStack stack;
    uint32_t listed[kListed];
    float4 tested[kWarpSize];
    uint4 chunk[kQuads][kChunk];  // by quad, so that lanes on different sources use different banks
  };

  __device__ WarpNeighbours(const Neighbourhood& neighbourhood, Storage& storage, Position position,
                            bool is_open)
      : neighbourhood_(neighbourhood),
        storage_(storage),
        box_(warp_box(position, is_open, neighbourhood.box)),
        position_(position),
        is_open_(is_open) {}

  __device__ __forceinline__ void sum(const NeighbourSearch& search, Target& target) {
    // Floats that are not negative order as their bits do.
    const float group_radius =
        __int_as_float(warp_max(is_open_ ? __float_as_int(target.radius) : 0));
    const auto either = [&](View<const float> radii, size_t index) {
      return Neighbourhood::kSymmetric ? larger(radii[index], group_radius) : group_radius;
    };
    int listed = 0;
    warp_traverse(
        search.sources, storage_.stack,
        [&](uint32_t index, uint32_t child, bool present) {
          const Family& family = search.sources.families[index];
          const float reach = either(search.node_radius, 8 * size_t{index} + child) +
                              family.radius[child] * neighbourhood_.box;
          const auto seen = box_.see(family.x[child], family.y[child], family.z[child]);
          return present & (seen.distance_squared <= padded_squared(reach, box_));
        },
        [&](uint32_t point, bool present) {
          const PointsView& points = search.sources.points;
          const auto seen = box_.see(points.x[point], points.y[point], points.z[point]);
          const bool near =
              seen.distance_squared <= padded_squared(either(search.point_radius, point), box_);
          warp_append(storage_.listed, listed, present && near, points.origin[point]);
          if (listed <= kListed - kWarpSize) return;
          sum_listed(target, listed);
          listed = 0;
        });
    sum_listed(target, listed);
  }

  uint32_t source_count = 0;

 private:
  // A chunk takes every n-th of the list. It then samples the whole neighbourhood, and gives all
  // lanes about as much to do.
  __device__ __forceinline__ void sum_listed(Target& target, int listed) {
    const int chunks = ceil_div(listed, kChunk);
    for (int chunk = 0; chunk < chunks; ++chunk) {
      uint32_t marks[kWords] = {};
#pragma unroll 1
      for (int word = 0; word < kWords; ++word) {
        const int first = chunk + chunks * word * kWarpSize;
        const uint32_t marked = first < listed ? load_and_mark(target.radius, word,
                                                               first + chunks * threadIdx.x, listed)
                                               : 0;
        shift_in(marks, marked);
      }
      sum_marked(target, marks);
      __syncwarp();
    }
  }

  // Registers cannot be indexed, so the words move past the first.
  static __device__ void shift_in(uint32_t (&marks)[kWords], uint32_t last) {
#pragma unroll
    for (int i = 0; i < kWords; ++i) marks[i] = i + 1 < kWords ? marks[i + 1] : last;
  }

  __device__ uint32_t load_and_mark(float radius, int word, int entry, int listed) {
    __syncwarp();
    float4 tested{INFINITY, 0, 0, 0};
    if (entry < listed) {
      const Source source = neighbourhood_.sources[storage_.listed[entry]];
      const auto quads = std::bit_cast<Quads>(source);
#pragma unroll
      for (int i = 0; i < kQuads; ++i)
        storage_.chunk[i][word * kWarpSize + threadIdx.x] = quads.of[i];
      const Vec3f offset = box_.scaled(source.position - box_.centre);
      tested = {offset.x, offset.y, offset.z, 0};
      if constexpr (Neighbourhood::kSymmetric) tested.w = padded_squared(source.radius, box_);
    }
    storage_.tested[threadIdx.x] = tested;
    __syncwarp();
    const Vec3f at = box_.scaled(position_ - box_.centre);
    const float radius_squared = padded_squared(radius, box_);
    uint32_t marked = 0;
#pragma unroll
    for (int i = 0; i < kWarpSize; ++i) {
      const float4 source = storage_.tested[i];
      const Vec3f offset = Vec3f{source.x, source.y, source.z} - at;
      const float r2 = dot(offset, offset);
      if (r2 <= radius_squared || (Neighbourhood::kSymmetric && r2 <= source.w)) marked |= 1U << i;
    }
    source_count += is_open_ ? __popc(marked) : 0;
    return is_open_ ? marked : 0;
  }

  __device__ __forceinline__ void sum_marked(Target& target, uint32_t (&marks)[kWords]) {
    int base = 0;
    int left = 0;
#pragma unroll
    for (const uint32_t word : marks) left += __popc(word);
    for (int turns = warp_max(left); turns > 0; --turns, --left) {
      if (left > 0) {
        for (; marks[0] == 0; base += kWarpSize) shift_in(marks, 0);
        const int place = base + __ffs(marks[0]) - 1;
        marks[0] &= marks[0] - 1;
        Quads quads;
#pragma unroll
        for (int i = 0; i < kQuads; ++i) quads.of[i] = storage_.chunk[i][place];
        const auto source = std::bit_cast<Source>(quads);
        neighbourhood_.add(target, box_.scaled(source.position - position_), source);
      }
      __syncwarp();
    }
  }

  const Neighbourhood& neighbourhood_;
  Storage& storage_;
  const GroupBox box_;
  const Position position_;
  const bool is_open_;
};

template <class Neighbourhood>
__global__ void __launch_bounds__(kWarpSize, 16)
    search_groups(const __grid_constant__ NeighbourSearch search,
                  const __grid_constant__ Neighbourhood neighbourhood) {
  __shared__ typename WarpNeighbours<Neighbourhood>::Storage storage;
  if (blockIdx.x >= search.targets.group_count[0]) return;
  const Group group = search.targets.groups[blockIdx.x];
  const uint32_t point = group.first + min(threadIdx.x, group.count - 1);
  const uint32_t origin = search.targets.points.origin[point];
  auto target = neighbourhood.begin(origin);
  __syncwarp();
  for (bool is_open = threadIdx.x < group.count; __any_sync(kWholeWarp, is_open);) {
    WarpNeighbours<Neighbourhood> neighbours(neighbourhood, storage,
                                             search.targets.points.position(point), is_open);
    neighbours.sum(search, target);
    if (is_open) is_open = !neighbourhood.finish(origin, target, neighbours.source_count);
  }
}

template <class Neighbourhood>
void gpu_sum_neighbours(const NeighbourSearch& search, const Neighbourhood& neighbourhood) {
  search_groups<<<search.targets.groups.size(), kWarpSize>>>(search, neighbourhood);
  check_cuda(cudaGetLastError());
}

}  // namespace weft

#define WEFT_NEIGHBOURS(...) \
  template void gpu_sum_neighbours(const NeighbourSearch&, const __VA_ARGS__&)
