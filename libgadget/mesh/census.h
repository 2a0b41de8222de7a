#pragma once

#include "libgadget/comm/context.h"
#include "libgadget/mesh/census_kernels.h"

namespace weft {

// Over all ranks. Collective.
inline Census take_census(Context& context, const ParticleView& particles) {
  const Census own = context.device.reduce(particles.mass.size(), TakeCensus{particles});
  Census total;
  for (const Census& each : context.comm.all_gather(own)) total = TakeCensus::combine(total, each);
  return total;
}

}  // namespace weft
