#pragma once

#include "libgadget/tree/points.h"

namespace weft {

inline constexpr uint32_t kLeafSize = 16;
inline constexpr uint32_t kGroupSize = 32;
// Marks the count of a node that has children.
inline constexpr uint32_t kParentBit = 1U << 31;

// The eight children of a node, 32 bytes each, field by field so that lanes read them together.
// Lengths are in boxes.
struct alignas(64) Family {
  uint32_t x[8], y[8], z[8];  // centre of mass
  float mass[8];
  float spread[8];    // the sum of m r^2 about the centre of mass
  float radius[8];    // bounds the points' distance from it
  uint32_t link[8];   // a leaf's first point, or a parent's family
  uint32_t count[8];  // of points
};

// Neighbouring points that walk the tree together. They span half the box at most.
struct Group {
  uint32_t first;
  uint32_t count;
};

struct TreeView {
  PointsView points;
  View<const Family> families;  // the root's is the first
  View<const Group> groups;     // in any order, and with room to spare
  View<const uint32_t> group_count;
};

// An octree over points in Hilbert order. Every node is a whole cell.
class Octree {
 public:
  explicit Octree(const Points& points);

  TreeView view() const { return {points_, families_.view(), groups_.view(), group_count_.view()}; }

  // For each node, the largest of its points' values.
  Buffer<float> node_reaches(Device& device, View<const float> point_reach) const;

 private:
  PointsView points_;
  Buffer<Family> families_;
  Buffer<uint32_t> parents_;  // of each family; a node is 8 times its family plus its place there
  Buffer<Group> groups_;
  Buffer<uint32_t> group_count_;
};

}  // namespace weft
