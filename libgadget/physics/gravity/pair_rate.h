#pragma once

#include "libgadget/device/device.h"

namespace weft {

// Pairs a second in a loop that does nothing else: the limit for the tree walk.
double measure_pair_rate(Device& device);

}  // namespace weft
