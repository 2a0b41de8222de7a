#pragma once

#include "libgadget/cosmology/cosmology.h"
#include "libgadget/params/params.h"

namespace weft {

ParamTable cosmology_parameters();

// Takes each value from the header or the parameters, and records it in `params`. Refuses by name
// a value on which they disagree, or one that has no default and that neither gives.
Cosmology resolve_cosmology(Params& params, const StoredCosmology& header);

}  // namespace weft
