#pragma once

#include "libgadget/core/lanes.h"
#include "libgadget/particles/particle_view.h"
#include "libgadget/physics/surroundings/pairs.h"

namespace weft {

// Velocities are physical, with the Hubble flow, and taken from the centre's, so that a bulk flow
// costs no digits.
struct SumDarkVelocities {
  struct Value {
    float count = 0;
    Vec3f velocity = {};
    float squared = 0;

    // Along one axis, about the neighbours' own mean; 0 with fewer than two of them.
    WEFT_HD float dispersion() const {
      if (count < 2) return 0;
      return std::sqrt(larger(squared - dot(velocity, velocity) / count, 0.0F) / (3 * (count - 1)));
    }
  };

  ParticleView particles;
  View<const Vec3f> centre_momentum;  // by Pair::centre
  float inverse_scale_factor;
  float expansion_rate;  // da / dt

  WEFT_HD Value operator()(const Pair& pair) const {
    const Vec3f velocity =
        (particles.momentum[pair.row] - centre_momentum[pair.centre]) * inverse_scale_factor +
        pair.offset * expansion_rate;
    return {1, velocity, dot(velocity, velocity)};
  }
  static WEFT_HD Value combine(const Value& a, const Value& b) {
    return {a.count + b.count, a.velocity + b.velocity, a.squared + b.squared};
  }
};

struct TakeDispersions {
  View<const SumDarkVelocities::Value> sums;
  View<float> dispersion;

  WEFT_HD void operator()(size_t i) const { dispersion[i] = sums[i].dispersion(); }
};

}  // namespace weft
