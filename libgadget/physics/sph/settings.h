#pragma once

#include "libgadget/physics/sph/scheme.h"
#include "libgadget/step/module.h"

namespace weft {

ParamTable sph_parameters();

// Refuses values that do not fit together.
SphScheme read_sph_scheme(const Setup& setup);

}  // namespace weft
