#pragma once

#include "libgadget/core/atomic.h"
#include "libgadget/physics/sph/gas.h"
#include "libgadget/physics/sph/scheme.h"
#include "libgadget/physics/sph/source_kernels.h"

namespace weft {

struct alignas(16) DensitySource {
  Position position;  // shifted, as the tree's points are
  float mass;
  Vec3f velocity;
  float entropy;
};

struct PredictDensitySources {
  GasView gas;
  IndexList slots;
  Position shift;
  View<DensitySource> sources;

  WEFT_HD void operator()(size_t i) const {
    const uint32_t slot = slots[i];
    sources[i] = {gas.prediction.position(gas.particles, gas.row[slot]) + shift, gas.mass(slot),
                  gas.velocity_now(slot), gas.entropy_now(slot)};
  }
};

struct ListSourcePlaces {
  View<const DensitySource> sources;
  View<Position> position;
  View<float> mass;

  WEFT_HD void operator()(size_t i) const {
    position[i] = sources[i].position;
    mass[i] = sources[i].mass;
  }
};

// Of points that are all the gas, and no ghosts.
struct FlagActivePoints {
  GasView gas;
  PointsView points;
  View<uint8_t> flags;

  WEFT_HD void operator()(size_t point) const {
    flags[point] = gas.is_target(points.origin[point]) ? 1 : 0;
  }
};

// Finds the radius that holds the wanted weighted number of neighbours, by Newton's method within a
// bracket, and the density and flow there. A Neighbourhood of tree/neighbours.h.
struct DensitySearch {
  static constexpr bool kSymmetric = false;
  static constexpr float kPadding = 1.025F;
  static constexpr int kMaxima = 0;
  // Of the counts of searches that ended without the wanted number.
  enum Miss { too_few, too_many, held_back };
  static constexpr int kMissKinds = 3;

  template <class Real>
  struct Target {
    Real radius, inverse_radius;
    Vec3<Real> velocity;
    Real lower, upper;  // of the bracket
  };
  template <class Real>
  struct Totals {
    // Sums of w, and of q dw/dq, with three weights.
    Real count, count_slope, mass, mass_slope, entropy, entropy_slope;
    Real divergence;
    Vec3<Real> curl;
  };

  float box;
  View<const DensitySource> sources;
  IndexList slots;  // of this rank's sources
  GasView gas;
  SphScheme scheme;
  RadiusLimits limits;
  View<uint32_t> misses;
  View<uint32_t> work;

  WEFT_HD Target<float> start(uint32_t origin, float radius, float lower, float upper) const {
    Target<float> target{};
    target.radius = larger(radius, limits.least);
    target.inverse_radius = 1 / target.radius;
    target.velocity = sources[origin].velocity;
    target.lower = lower;
    target.upper = upper;
    return target;
  }
  WEFT_HD Target<float> begin(uint32_t origin) const {
    return start(origin, limits.guess(gas, slots[origin]), 0, INFINITY);
  }

  WEFT_HD DensitySource source(uint32_t origin) const { return sources[origin]; }

  template <class Real>
  WEFT_HD void add(Totals<Real>& totals, const Target<Real>& target, const Vec3<Real>& offset,
                   const DensitySource& source, uint32_t /*origin*/) const {
    const auto [r, inverse_r] = distance_of(offset);
    const Real q = r * target.inverse_radius;
    if (source.mass == 0) return;
    const auto [value, slope] = scheme.kernel(q);
    const Real q_slope = q * slope;
    const float weight = source.mass * source.entropy;
    totals.count += value;
    totals.count_slope += q_slope;
    totals.mass += value * source.mass;
    totals.mass_slope += q_slope * source.mass;
    totals.entropy += value * weight;
    totals.entropy_slope += q_slope * weight;
    const Vec3<Real> flow = relative(source.velocity, target.velocity);
    const Vec3<Real> gradient = offset * (slope * inverse_r * -source.mass);
    totals.divergence += dot(flow, gradient);
    totals.curl += cross(flow, gradient);
  }

  WEFT_HD bool finish(uint32_t origin, Target<float>& target, const Totals<float>& totals,
                      uint32_t source_count) const {
    const uint32_t slot = slots[origin];
    const float largest_radius = limits.above(limits.guess(gas, slot));
    add_work(work[gas.row[slot]], source_count);
    const float wanted_share = scheme.wanted_count / totals.count;
    const bool needs_more = wanted_share > 1;
    // The count goes as the radius to this power, which is 3 in uniform gas.
    const float power = larger(-totals.count_slope / totals.count, 1e-3F);
    const float newton =
        target.radius * smaller(larger(std::pow(wanted_share, 1 / power), 0.5F), 2.0F);
    const float lower = needs_more ? target.radius : target.lower;
    const float upper = needs_more ? target.upper : target.radius;

    const bool hit = magnitude(totals.count - scheme.wanted_count) <= scheme.count_tolerance ||
                     upper - lower <= 1e-6F * lower;
    const bool at_limit =
        needs_more ? target.radius >= largest_radius : target.radius <= limits.least;
    if (hit || at_limit) {
      const Miss short_of = largest_radius < limits.most ? held_back : too_few;
      if (!hit) atomic_add(misses[needs_more ? short_of : too_many], 1U);
      store(origin, target.radius, totals, hit ? newton : target.radius, hit);
      return true;
    }
    // The bracket shrinks by a fifth at least, so the search ends.
    const float margin = upper < INFINITY && lower > 0 ? 0.2F * (upper - lower) : 0;
    const bool inside = newton > lower + margin && newton < upper - margin;
    const float next = inside || margin == 0 ? newton : std::sqrt(lower * upper);
    target = start(origin, smaller(next, largest_radius), lower, upper);
    return false;
  }

  WEFT_HD void store(uint32_t origin, float h, const Totals<float>& totals, float better_radius,
                     bool radius_is_free) const {
    const uint32_t slot = slots[origin];
    const float entropy = sources[origin].entropy;
    const float smoothed = scheme.pressure_entropy ? totals.entropy / totals.mass : entropy;
    Smoothing found{.radius = h,
                    .better_radius = better_radius,
                    .density = scheme.kernel.norm * totals.mass / (h * h * h),
                    .own_share = smaller(smoothed / entropy, 1.0F),
                    .from_others = larger(smoothed - entropy, 0.0F),
                    .radius_term = 0,
                    .divergence = totals.divergence / (h * totals.mass),
                    .viscosity = 0};
    if (radius_is_free && totals.count_slope < 0) {
      const float change = scheme.pressure_entropy ? 3 * totals.entropy + totals.entropy_slope
                                                   : 3 * totals.mass + totals.mass_slope;
      found.radius_term =
          change / totals.count_slope * smaller(scheme.contrast_limit * entropy / smoothed, 1.0F);
    }
    const float crossing_rate =
        std::sqrt(kGamma * (kGamma - 1) * specific_energy(entropy, found)) / h;
    const float compression = magnitude(found.divergence);
    const float balsara =
        compression / (compression + norm(totals.curl) / (h * totals.mass) + 1e-4F * crossing_rate);
    found.viscosity = balsara * evolve_viscosity(slot, found.divergence, crossing_rate);
    gas.smoothing[slot] = found;
    gas.clock[slot].evaluated = gas.now;
  }

  // Morris and Monaghan (1997) with the source of Rosswog et al. (2000), as an implicit step.
  WEFT_HD float evolve_viscosity(uint32_t slot, float divergence, float crossing_rate) const {
    if (scheme.least_viscosity == scheme.viscosity) return scheme.viscosity;
    const float tau = gas.tau(gas.clock[slot].evaluated, gas.now);
    const float rise = larger(-divergence, 0.0F) * tau;
    const float decay = 0.25F * crossing_rate * tau;
    float& alpha = gas.viscosity[slot];
    alpha = (alpha + rise * scheme.viscosity + decay * scheme.least_viscosity) / (1 + rise + decay);
    return alpha;
  }
};

}  // namespace weft
