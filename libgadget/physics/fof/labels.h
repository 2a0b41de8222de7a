#pragma once

#include "libgadget/physics/fof/settings.h"

namespace weft::fof {

// Labels that particles share, over all ranks, if and only if they are in one group, however small.
// The first are those of this rank's rows; see label_kernels.h. All particles must lie in their
// rank's domain. Collective.
Buffer<uint64_t> label_particles(Context& context, const Domain& domain,
                                 const ParticleView& particles, const Settings& settings);

}  // namespace weft::fof
