#pragma once

#include "libgadget/tree/group_box.h"

// What both drivers of the neighbour search share. They sum a Neighbourhood over the sources within
// each target's own radius, and if it is symmetric, over those whose radius reaches the target.
// A Neighbourhood has:
//
//   box, kSymmetric
//   sources       by origin: records of whole 16 bytes, with `position` and, if symmetric, `radius`
//   Target<Real>  made of Reals only, one of them `radius`
//   begin(origin) gives a Target<float>
//   add(target, offset, source)   must add nothing for a pair out of range
//   finish(origin, target, source_count)   false to search again, as after a change of radius
//
// Radii are a quarter of the box at most.
namespace weft {

struct NeighbourSearch {
  TreeView targets;  // of which only points and groups are used
  TreeView sources;
  // Of the sources, if symmetric.
  View<const float> point_radius;
  View<const float> node_radius;
};

// Widens a radius by more than floats lose within a group's box.
template <class Real>
WEFT_HD Real padded_squared(Real radius, const GroupBox& box) {
  const Real padded = radius + 0x1p-20F * (radius + (box.half.x + box.half.y + box.half.z));
  return padded * padded;
}

}  // namespace weft
