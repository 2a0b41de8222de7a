#pragma once

#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/params/params.h"

namespace weft {

std::vector<ParamTable> power_parameters();

// Writes a snapshot's spectra as a table.
void power_command(Context& context, Params& params, const std::string& snapshot,
                   const std::string& out);

}  // namespace weft
