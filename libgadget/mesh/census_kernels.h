#pragma once

#include "libgadget/core/lanes.h"
#include "libgadget/particles/particle_view.h"

namespace weft {

// The totals and ranges of some particles.
struct Census {
  double mass = 0;
  double squared_masses = 0;
  double weighted_squared_momenta = 0;
  double lightest = HUGE_VAL;
  double heaviest = 0;
  uint64_t lowest_id = UINT64_MAX;
  uint64_t highest_id = 0;

  // The flat spectrum of these masses at random places, in box volumes.
  double shot_noise() const { return squared_masses / mass / mass; }
};

struct TakeCensus {
  using Value = Census;
  ParticleView particles;  // may lack momenta and IDs

  WEFT_HD Value operator()(size_t i) const {
    const double mass = particles.mass[i];
    const Vec3d momentum =
        particles.momentum.empty() ? Vec3d{} : vec_cast<double>(particles.momentum[i]);
    const uint64_t id = particles.id.empty() ? 0 : particles.id[i];
    return {mass, mass * mass, mass * dot(momentum, momentum), mass, mass, id, id};
  }
  static WEFT_HD Value combine(const Value& a, const Value& b) {
    return {a.mass + b.mass,
            a.squared_masses + b.squared_masses,
            a.weighted_squared_momenta + b.weighted_squared_momenta,
            smaller(a.lightest, b.lightest),
            larger(a.heaviest, b.heaviest),
            smaller(a.lowest_id, b.lowest_id),
            larger(a.highest_id, b.highest_id)};
  }
};

}  // namespace weft
