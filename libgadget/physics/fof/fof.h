#pragma once

#include "libgadget/step/module.h"

namespace weft {

// Writes a group catalogue with each snapshot. It centres the groups on the field "Potential" if a
// module before it in the list adds one.
ModuleEntry fof_module();

}  // namespace weft
