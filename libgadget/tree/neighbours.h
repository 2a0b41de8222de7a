#pragma once

#include "libgadget/tree/group_box.h"

// What both drivers of the neighbour search share. They sum a Neighbourhood over the sources within
// each target's own radius, and if it is symmetric, over those whose radius reaches the target.
// A Neighbourhood has:
//
//   box, kSymmetric
//   kPadding      by what factor a search should exceed a radius that may yet grow
//   Target<Real>  made of Reals only, one of them `radius`; begin(origin) gives a Target<float>
//   Totals<Real>  made of Reals only: sums, and then kMaxima maxima that are not negative
//   source(origin)   a record with a `position`
//   add(totals, target, offset, source, its origin)   must add nothing for a pair out of range
//   finish(origin, target, totals, source_count)      false to search again, with a new radius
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
WEFT_HD Real padded(Real radius, const GroupBox& box) {
  return radius * (1 + 0x1p-20F) + 0x1p-20F * (box.half.x + box.half.y + box.half.z);
}
template <class Real>
WEFT_HD Real padded_squared(Real radius, const GroupBox& box) {
  return padded(radius, box) * padded(radius, box);
}

// Bounds the spheres of a group's targets, whose radii may differ widely.
struct GroupReach {
  // `largest` gives the largest of a value over the targets, and `at` is from the box's centre.
  template <class Real, class Largest>
  WEFT_HD GroupReach(const GroupBox& group_box, const Vec3<Real>& at, Real radius, Largest largest)
      : box(group_box) {
    const Real wide = padded(radius, box);
    const Vec3f below{largest(wide - at.x), largest(wide - at.y), largest(wide - at.z)};
    const Vec3f above{largest(wide + at.x), largest(wide + at.y), largest(wide + at.z)};
    middle = (above - below) * 0.5F;
    half = (above + below) * 0.5F;
    periodic_gap =
        0x1p31F * box.scale - larger(larger(larger(below.x, above.x), larger(below.y, above.y)),
                                     larger(below.z, above.z));
    largest_radius = largest(radius);
  }

  // Whether a pair is possible with sources within `extent` of a place, and of radius `own` at
  // most.
  template <bool kSymmetric, class Bits, class Real>
  WEFT_HD auto may_pair(const Sighting<Bits>& seen, Real extent, Real own) const {
    const Real outside = larger(larger(magnitude(seen.offset.x - middle.x) - half.x,
                                       magnitude(seen.offset.y - middle.y) - half.y),
                                magnitude(seen.offset.z - middle.z) - half.z);
    Real radius = smaller(outside, splat<Real>(periodic_gap)) <= extent
                      ? splat<Real>(largest_radius)
                      : splat<Real>(-INFINITY);
    if constexpr (kSymmetric) radius = larger(radius, own);
    const Real reach = padded(radius + extent, box);
    return seen.distance_squared <= reach * magnitude(reach);
  }

  GroupBox box;
  Vec3f middle;
  Vec3f half;
  float periodic_gap;  // to where another image may be the nearer
  float largest_radius;
};

}  // namespace weft
