#pragma once

#include "libgadget/comm/context.h"
#include "libgadget/core/position.h"
#include "libgadget/device/buffer.h"
#include "libgenic/lattice.h"

namespace weft {

// Collective. A point for each of the share's, such that all ranks' points make a glass: without
// preferred directions, and with P(k) falling as k^4 towards long waves.
Buffer<Position> make_glass(Context& context, const LatticeShare& share, uint32_t seed);

}  // namespace weft
