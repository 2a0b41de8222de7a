#pragma once

#include "libgadget/step/module.h"

namespace weft {

// Smoothed particle hydrodynamics, for runs that have gas.
ModuleEntry sph_module();

}  // namespace weft
