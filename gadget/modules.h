#pragma once

#include "libgadget/step/module.h"

namespace weft {

// All the physics, in the order in which it acts.
std::vector<ModuleEntry> physics_modules();

// Those of them that the parameters switch on.
Modules make_modules(const Setup& setup);

}  // namespace weft
