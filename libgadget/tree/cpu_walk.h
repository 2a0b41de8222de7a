#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "libgadget/tree/group_box.h"
#include "libgadget/tree/group_queues.h"

namespace weft {

// One thread's walks. A SIMD pack first tests a node per lane, and then holds a target per lane
// while the sources are broadcast.
template <class Interaction>
class CpuWalk {
 public:
  CpuWalk(const TreeView& tree, const Interaction& interaction)
      : tree_(tree), interaction_(interaction) {}

  void walk(Group group) {
    if (!choose_targets(group)) return;
    const GroupBox box = bound_targets();
    source_count_ = 0;
    visit_leaves(box, visit_nodes(box));
    consume<false>(far_);
    consume<true>(near_);
    for (int target = 0; target < target_count_; ++target) {
      Sums<float, Interaction::kSums> sums;
      for (int i = 0; i < Interaction::kSums; ++i) {
        sums.of[i] = sums_[target / kPackLanes].of[i][target % kPackLanes];
      }
      const uint32_t point = targets_[target];
      interaction_.store(point, tree_.points.origin[point], sums, source_count_);
    }
  }

 private:
  static constexpr int kPacks = kGroupSize / kPackLanes;
  static constexpr int kFamiliesPerPack = kPackLanes / 8;

  struct SourceList {
    static constexpr int kFull = 480;
    float x[kFull + kPackLanes], y[kFull + kPackLanes], z[kFull + kPackLanes];
    float mass[kFull + kPackLanes];
    int count = 0;

    WEFT_HD void append(const Vec3<FloatPack>& offset, FloatPack masses, uint32_t chosen) {
      const int end = count;
      append_chosen(x + end, offset.x, chosen);
      append_chosen(y + end, offset.y, chosen);
      append_chosen(z + end, offset.z, chosen);
      append_chosen(mass + end, masses, chosen);
      count = end + std::popcount(chosen);
    }
  };

  bool choose_targets(Group group) {
    target_count_ = 0;
    for (uint32_t point = group.first; point < group.first + group.count; ++point) {
      if (tree_.points.is_target(point)) targets_[target_count_++] = point;
    }
    return target_count_ > 0;
  }

  GroupBox bound_targets() {
    const Position anchor = tree_.points.position(targets_[0]);
    Vec3<int32_t> low;
    Vec3<int32_t> high;
    Vec3<UintPack> positions[kPacks]{};
    tolerance_ = std::numeric_limits<float>::infinity();
    for (int target = 0; target < target_count_; ++target) {
      const Position position = tree_.points.position(targets_[target]);
      const auto offset = vec_cast<int32_t>(position - anchor);
      WEFT_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], offset[axis]);
        high[axis] = std::max(high[axis], offset[axis]);
        positions[target / kPackLanes][axis][target % kPackLanes] = position[axis];
      }
      tolerance_ =
          std::min(tolerance_, interaction_.tolerance(tree_.points.origin[targets_[target]]));
    }
    const GroupBox box(anchor, low, high, interaction_.reaches_per_box);
    for (int pack = 0; pack < kPacks; ++pack) {
      offsets_[pack] = box.see(positions[pack].x, positions[pack].y, positions[pack].z).offset;
      sums_[pack] = {};
    }
    return box;
  }

  template <class Pack, class T>
  WEFT_HD static Pack load_nodes(const Family* const (&families)[kFamiliesPerPack],
                                 T (Family::*field)[8]) {
    using Half = uint32_t __attribute__((vector_size(32)));
    const auto low = load_pack<Half>(families[0]->*field);
#ifdef __AVX512F__
    const auto high = load_pack<Half>(families[1]->*field);
    return reinterpret_cast<Pack>(
        __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
#else
    return reinterpret_cast<Pack>(low);
#endif
  }

  // Breadth first, so that one test does not wait for the last. Returns how many leaves it opened.
  size_t visit_nodes(const GroupBox box) {
    size_t queued = 1;
    size_t leaves = 0;
    queue_[0] = 0;
    for (size_t head = 0; head < queued;) {
      make_room(std::max(queued, leaves));
      const size_t taken = std::min<size_t>(kFamiliesPerPack, queued - head);
      const Family* families[kFamiliesPerPack];
      for (size_t i = 0; i < kFamiliesPerPack; ++i) {
        families[i] = &tree_.families[queue_[head + std::min(i, taken - 1)]];
      }
      head += taken;

      const auto seen = box.see(load_nodes<UintPack>(families, &Family::x),
                                load_nodes<UintPack>(families, &Family::y),
                                load_nodes<UintPack>(families, &Family::z));
      const auto verdict = judge_node(interaction_, seen.distance_squared,
                                      load_nodes<FloatPack>(families, &Family::radius),
                                      load_nodes<FloatPack>(families, &Family::spread), tolerance_);
      const auto link = load_nodes<UintPack>(families, &Family::link);
      const auto count = load_nodes<UintPack>(families, &Family::count);
      const uint32_t present = lane_bits(verdict.in_reach & (count != 0)) & ((1U << 8 * taken) - 1);
      const uint32_t accepted = present & lane_bits(verdict.accepted);
      const uint32_t parents = (present ^ accepted) & lane_bits(count >= kParentBit);
      const uint32_t opened_leaves = present ^ accepted ^ parents;

      append_chosen(&queue_[queued], link, parents);
      queued += std::popcount(parents);
      append_chosen(&leaf_first_[leaves], link, opened_leaves);
      append_chosen(&leaf_count_[leaves], count, opened_leaves);
      leaves += std::popcount(opened_leaves);
      take(seen, load_nodes<FloatPack>(families, &Family::mass), accepted);
    }
    return leaves;
  }

  void visit_leaves(const GroupBox box, size_t leaves) {
    // Leaves that follow each other in memory are read as one run, which fills more lanes.
    size_t runs = 0;
    uint32_t run_first = 0;
    uint32_t run_end = 0;
    for (size_t leaf = 0; leaf < leaves; ++leaf) {
      const uint32_t first = leaf_first_[leaf];
      const bool joins = leaf > 0 && first == run_end;
      runs += joins ? 0 : 1;
      run_first = joins ? run_first : first;
      run_end = first + leaf_count_[leaf];
      leaf_first_[runs - 1] = run_first;
      leaf_count_[runs - 1] = run_end - run_first;
    }
    const PointsView points = tree_.points;
    for (size_t run = 0; run < runs; ++run) {
      const uint32_t end = leaf_first_[run] + leaf_count_[run];
      for (uint32_t first = leaf_first_[run]; first < end; first += kPackLanes) {
        const auto seen =
            box.see(load_pack<UintPack>(&points.x[first]), load_pack<UintPack>(&points.y[first]),
                    load_pack<UintPack>(&points.z[first]));
        take(seen, load_pack<FloatPack>(&points.mass[first]),
             lane_bits(lane_numbers() < end - first));
      }
    }
  }

  WEFT_HD void take(const Sighting<FloatPack>& seen, FloatPack masses, uint32_t chosen) {
    const uint32_t near = chosen & lane_bits(seen.distance_squared < interaction_.near_squared);
    far_.append(seen.offset, masses, (chosen ^ near) & lane_bits(seen.distance_squared < 1));
    if (near != 0) near_.append(seen.offset, masses, near);
    if (far_.count >= SourceList::kFull) consume<false>(far_);
    if (near_.count >= SourceList::kFull) consume<true>(near_);
  }

  template <bool kNear>
  __attribute__((noinline)) void consume(SourceList& list) {
    const Interaction interaction = interaction_;
    const int count = list.count;
    for (int pack = 0; pack * kPackLanes < target_count_; ++pack) {
      const Vec3<FloatPack> target = offsets_[pack];
      auto sums = sums_[pack];
#pragma GCC unroll 2
      for (int i = 0; i < count; ++i) {
        const Vec3<FloatPack> offset{list.x[i] - target.x, list.y[i] - target.y,
                                     list.z[i] - target.z};
        if constexpr (kNear) {
          interaction.add_near(sums, offset, list.mass[i]);
        } else {
          interaction.add_far(sums, offset, list.mass[i]);
        }
      }
      sums_[pack] = sums;
    }
    source_count_ += count;
    list.count = 0;
  }

  void make_room(size_t used) {
    if (used + kPackLanes <= queue_.size()) return;
    for (auto* list : {&queue_, &leaf_first_, &leaf_count_}) list->resize(2 * list->size());
  }

  Vec3<FloatPack> offsets_[kPacks];
  Sums<FloatPack, Interaction::kSums> sums_[kPacks];
  TreeView tree_;
  Interaction interaction_;
  uint32_t targets_[kGroupSize];
  int target_count_ = 0;
  float tolerance_ = 0;
  uint32_t source_count_ = 0;
  SourceList far_;
  SourceList near_;
  std::vector<uint32_t> queue_ = std::vector<uint32_t>(1024);
  std::vector<uint32_t> leaf_first_ = queue_;
  std::vector<uint32_t> leaf_count_ = queue_;
};

template <class Interaction>
void cpu_walk(const TreeView& tree, const Interaction& interaction) {
  GroupQueues queues(tree);
#pragma omp parallel if (queues.worth_sharing())
  {
    const KernelScope scope;
    CpuWalk<Interaction> walker(tree, interaction);
    queues.drain([&](Group group) { walker.walk(group); });
  }
}

}  // namespace weft
