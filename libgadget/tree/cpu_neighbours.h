#pragma once

#include "libgadget/tree/cpu_traversal.h"
#include "libgadget/tree/group_queues.h"
#include "libgadget/tree/neighbours.h"

namespace weft {

// One thread's searches. A SIMD pack holds a target per lane, and is shown the sources that at
// least one of them needs.
template <class Neighbourhood>
class CpuNeighbours {
 public:
  CpuNeighbours(const NeighbourSearch& search, const Neighbourhood& neighbourhood)
      : search_(search), neighbourhood_(neighbourhood) {}

  void walk(Group group) {
    const PointsView& points = search_.targets.points;
    uint32_t open[kGroupSize];
    Target<float> targets[kGroupSize];
    for (uint32_t i = 0; i < group.count; ++i) {
      open[i] = group.first + i;
      targets[i] = neighbourhood_.begin(points.origin[open[i]]);
    }
    for (size_t count = group.count; count > 0;) {
      const CpuGroup lanes(points, {open, count}, neighbourhood_.box);
      find_candidates(reach_of(lanes, {targets, count}));
      size_t unfinished = 0;
      for (size_t first = 0; first < count; first += kPackLanes) {
        const size_t size = std::min<size_t>(kPackLanes, count - first);
        const auto [totals, source_count] =
            sum_pack(lanes, first / kPackLanes, {targets + first, size});
        for (size_t i = first; i < first + size; ++i) {
          const auto own = get_lane<Totals<float>>(totals, i - first);
          if (neighbourhood_.finish(points.origin[open[i]], targets[i], own, source_count))
            continue;
          open[unfinished] = open[i];
          targets[unfinished++] = targets[i];
        }
      }
      count = unfinished;
    }
  }

 private:
  template <class Real>
  using Target = typename Neighbourhood::template Target<Real>;

  template <class Real>
  using Totals = typename Neighbourhood::template Totals<Real>;

  static GroupReach reach_of(const CpuGroup& lanes, std::span<const Target<float>> targets) {
    using GroupPack = float __attribute__((vector_size(sizeof(float) * kGroupSize)));
    Vec3<GroupPack> at;
    GroupPack radius{};
    for (size_t pack = 0; pack < kPacksPerGroup; ++pack) {
      const Vec3<FloatPack> part = lanes.from_centre(pack);
      for (int axis = 0; axis < 3; ++axis) {
        std::memcpy(reinterpret_cast<FloatPack*>(&at[axis]) + pack, &part[axis], sizeof(FloatPack));
      }
    }
    for (size_t i = 0; i < targets.size(); ++i) radius[i] = targets[i].radius;
    return {lanes.box, at, radius, [&](const GroupPack& values) {
              float largest = 0;
              for (size_t i = 0; i < targets.size(); ++i) largest = std::max(largest, values[i]);
              return largest;
            }};
  }

  void find_candidates(const GroupReach reach) {
    constexpr bool kSymmetric = Neighbourhood::kSymmetric;
    const GroupBox& box = reach.box;
    count_ = 0;
    traversal_.traverse(
        search_.sources, box,
        [&](const NodePack& nodes, uint32_t present) WEFT_INLINE {
          return present & lane_bits(reach.may_pair<kSymmetric>(
                               nodes.seen_by(box),
                               nodes.load<FloatPack>(&Family::radius) * neighbourhood_.box,
                               kSymmetric ? nodes.load(search_.node_radius) : FloatPack{}));
        },
        [&](uint32_t first, const Sighting<UintPack>& seen, uint32_t present) WEFT_INLINE {
          const FloatPack radius =
              kSymmetric ? load_pack<FloatPack>(&search_.point_radius[first]) : FloatPack{};
          present &= lane_bits(reach.may_pair<kSymmetric>(seen, FloatPack{}, radius));
          if (count_ + kPackLanes > origin_.size()) grow();
          append_chosen(&x_[count_], seen.offset.x, present);
          append_chosen(&y_[count_], seen.offset.y, present);
          append_chosen(&z_[count_], seen.offset.z, present);
          append_chosen(&radius_squared_[count_], padded_squared(radius, box), present);
          append_chosen(&origin_[count_],
                        load_pack<UintPack>(&search_.sources.points.origin[first]), present);
          count_ += std::popcount(present);
        });
  }

  std::pair<Totals<FloatPack>, uint32_t> sum_pack(const CpuGroup& lanes, size_t pack,
                                                  std::span<const Target<float>> targets) {
    // Spare lanes repeat the last target, so that they ask for nothing more.
    Target<FloatPack> packed;
    Vec3<UintPack> position = lanes.position[pack];
    for (size_t lane = 0; lane < kPackLanes; ++lane) {
      const size_t from = std::min(lane, targets.size() - 1);
      set_lane(packed, lane, targets[from]);
      for (int axis = 0; axis < 3; ++axis) position[axis][lane] = position[axis][from];
    }
    const GroupBox box = lanes.box;
    const Vec3<FloatPack> at = box.see(position.x, position.y, position.z).offset;
    const FloatPack radius_squared = padded_squared(packed.radius, box);
    uint32_t needed = 0;
    for (size_t i = 0; i < count_; ++i) {
      const Vec3<FloatPack> offset{x_[i] - at.x, y_[i] - at.y, z_[i] - at.z};
      const FloatPack limit = Neighbourhood::kSymmetric
                                  ? larger(radius_squared, splat<FloatPack>(radius_squared_[i]))
                                  : radius_squared;
      needed_[needed] = origin_[i];
      needed += lane_bits(dot(offset, offset) <= limit) != 0 ? 1 : 0;
    }
    const Neighbourhood neighbourhood = neighbourhood_;
    const Target<FloatPack> target = packed;
    Totals<FloatPack> totals{};
    for (const uint32_t origin : std::span(needed_.data(), needed)) {
      const auto source = neighbourhood.source(origin);
      neighbourhood.add(totals, target, box.scaled(CpuGroup::minus(source.position, position)),
                        source, origin);
    }
    return {totals, needed};
  }

  void grow() {
    const size_t size = 2 * origin_.size() + 1024;
    for (auto* list : {&x_, &y_, &z_, &radius_squared_}) list->resize(size);
    for (auto* list : {&origin_, &needed_}) list->resize(size);
  }

  NeighbourSearch search_;
  Neighbourhood neighbourhood_;
  CpuTraversal traversal_;
  // The sources near the group's box.
  size_t count_ = 0;
  std::vector<float> x_, y_, z_, radius_squared_;
  std::vector<uint32_t> origin_, needed_;
};

}  // namespace weft
