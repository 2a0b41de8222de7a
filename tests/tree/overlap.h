#pragma once

#include "libgadget/tree/group_box.h"

namespace weft {

// An Interaction that opens every node and is smooth at the reach, so that a pair which is dropped
// or counted twice shows, and rounding does not.
struct Overlap {
  // Three moments, the weight, and the mass that came to add_far from too near.
  static constexpr int kSums = 5;

  float reaches_per_box;
  float near_squared;
  View<Sums<float, kSums>> results;

  WEFT_HD float tolerance(uint32_t /*origin*/) const { return -1; }
  template <class Real>
  WEFT_HD auto accepts(Real /*distance_squared*/, Real /*radius*/, Real spread,
                       float allowed) const {
    return spread < allowed;
  }
  template <class Real>
  WEFT_HD void add_near(Sums<Real, kSums>& sums, const Vec3<Real>& offset, float mass) const {
    const Real weight = (1 - at_most_one(dot(offset, offset))) * mass;
    sums.of[0] += weight * offset.x;
    sums.of[1] += weight * offset.y;
    sums.of[2] += weight * offset.z;
    sums.of[3] += weight;
  }
  template <class Real>
  WEFT_HD void add_far(Sums<Real, kSums>& sums, const Vec3<Real>& offset, float mass) const {
    add_near(sums, offset, mass);
    sums.of[4] += dot(offset, offset) < 0.999F * near_squared ? splat<Real>(mass) : Real{};
  }
  WEFT_HD void store(uint32_t /*point*/, uint32_t origin, const Sums<float, kSums>& sums,
                     uint32_t /*source_count*/) const {
    for (int i = 0; i < kSums; ++i) results[origin].of[i] += sums.of[i];
  }
};

}  // namespace weft
