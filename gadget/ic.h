#pragma once

#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/params/params.h"

namespace weft {

std::vector<ParamTable> ic_parameters();

// `weft ic`: writes <OutputDir>/<FileBase>.hdf5. Collective.
void ic_command(Context& context, Params& params);

}  // namespace weft
