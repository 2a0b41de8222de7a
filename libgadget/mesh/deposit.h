#pragma once

#include "libgadget/comm/context.h"
#include "libgadget/mesh/cloud_kernels.h"

namespace weft {

// Fills a slab with each cell's share of the total mass, less the mean. `mesh` has kDepositHalo
// more planes on either side, which are left undefined. Collective.
void deposit_contrast(Context& context, const SlabParticles& particles, View<const float> mass,
                      double total_mass, View<float> mesh);

}  // namespace weft
