#pragma once

#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/params/params.h"

namespace weft {

std::vector<ParamTable> project_parameters();

// Writes maps of a snapshot's surface density and gas temperature.
void project_command(Context& context, Params& params, const std::string& snapshot,
                     const std::string& out);

}  // namespace weft
