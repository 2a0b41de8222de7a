#pragma once

#include "libgadget/physics/gravity/short_range_kernels.h"

namespace weft {

struct alignas(16) PairSource {
  Vec3f offset;
  float mass;
};

template <class Real>
struct SumBarePairs {
  View<const PairSource> sources;
  View<Real> results;

  WEFT_HD void operator()(size_t i) const {
    const Vec3<Real> target{results[i], results[i] * 2, results[i] * 3};
    Sums<Real, 3> sums{};
    for (size_t first = 0; first < sources.size(); first += 16) {
      WEFT_UNROLL
      for (size_t j = 0; j < 16; ++j) {
        const auto [at, mass] = sources[first + j];
        ScreenedGravity<false>{}.add_far(sums, {at.x - target.x, at.y - target.y, at.z - target.z},
                                         mass);
      }
    }
    results[i] = sums.of[0] + sums.of[1] + sums.of[2];
  }
};

}  // namespace weft
