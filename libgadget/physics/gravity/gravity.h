#pragma once

#include "libgadget/step/module.h"

namespace weft {

// Periodic TreePM gravity.
ModuleEntry gravity_module();

}  // namespace weft
