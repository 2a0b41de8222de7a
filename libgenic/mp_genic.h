#pragma once

#include "libgadget/params/params.h"

namespace weft {

// The names in MP-GenIC's files that Weft does not act on.
ParamTable mp_genic_parameters();

// Refuses, by name, a value that asks for more than cold dark matter on a lattice.
void refuse_missing_ic_physics(const Params& params);

}  // namespace weft
