#pragma once

#include "libgadget/core/vec3.h"
#include "libgadget/physics/sph/smoothing_kernel.h"

namespace weft {

// The choices among the forms of SPH, as kernels see them.
struct SphScheme {
  SmoothingKernel kernel;
  bool pressure_entropy;  // or else density-entropy
  float wanted_count;     // of the sum of w over the neighbours
  float count_tolerance;
  float least_radius;
  float contrast_limit;

  float viscosity;
  float least_viscosity;  // the same, unless it depends on time
  // Conduction's signal speed comes from the flow, or from the jump in pressure.
  float conduction;
  bool conducts_by_flow;

  float steps_per_crossing;  // of a radius by a signal
  bool limits_steps;
};

template <class Real>
struct Distance {
  Real r;
  Real inverse;  // finite even at 0
};

template <class Real>
WEFT_HD Distance<Real> distance_of(const Vec3<Real>& offset) {
  const Real r2 = 1e-36F + offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
  const Real inverse = precise_inverse_sqrt(r2);
  return {r2 * inverse, inverse};
}

template <class Real>
WEFT_HD Vec3<Real> relative(const Vec3f& source, const Vec3<Real>& target) {
  return {source.x - target.x, source.y - target.y, source.z - target.z};
}

// The balance counts pairs of gravity, and one of gas costs about ten of those.
WEFT_HD void add_work(uint32_t& work, uint32_t pairs) {
  work = smaller<uint64_t>(work + uint64_t{10} * pairs, UINT32_MAX);
}

}  // namespace weft
