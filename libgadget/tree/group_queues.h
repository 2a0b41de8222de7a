#pragma once

#include <omp.h>

#include <atomic>
#include <span>
#include <vector>

#include "libgadget/tree/octree.h"

namespace weft {

// Deals a tree's groups out to CPU threads. Each begins with those in its own share of the points,
// which its cache still holds from the build, and then helps the others.
class GroupQueues {
 public:
  explicit GroupQueues(const TreeView& tree)
      : groups_(tree.groups.data(), *tree.group_count.data()),
        point_count_(tree.points.size()),
        queues_(omp_get_max_threads()) {}

  bool worth_sharing() const { return groups_.size() > 2; }

  // Called by every thread of a parallel region.
  template <class Visit>
  void drain(Visit visit) {
    const size_t threads = omp_get_num_threads();
    const size_t thread = omp_get_thread_num();
    const size_t begin = point_count_ * thread / threads;
    const size_t end = point_count_ * (thread + 1) / threads;
    for (const Group group : groups_) {
      if (group.first >= begin && group.first < end) queues_[thread].groups.push_back(group);
    }
#pragma omp barrier
    for (size_t turn = 0; turn < threads; ++turn) {
      Queue& queue = queues_[(thread + turn) % threads];
      const size_t count = queue.groups.size();
      const size_t batch = 1 + count / 128;
      for (size_t first = 0; (first = queue.taken.fetch_add(batch)) < count;) {
        for (size_t i = first; i < std::min(first + batch, count); ++i) visit(queue.groups[i]);
      }
    }
  }

 private:
  struct alignas(64) Queue {
    std::vector<Group> groups;
    std::atomic<size_t> taken = 0;
  };

  std::span<const Group> groups_;
  size_t point_count_;
  std::vector<Queue> queues_;
};

// Each thread makes a walker, and calls its walk(Group) for some of the tree's groups.
template <class MakeWalker>
void walk_groups_on_cpu(const TreeView& tree, MakeWalker make_walker) {
  GroupQueues queues(tree);
#pragma omp parallel if (queues.worth_sharing())
  {
    const KernelScope scope;
    auto walker = make_walker();
    queues.drain([&](Group group) { walker.walk(group); });
  }
}

}  // namespace weft
