#pragma once

#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/params/params.h"

namespace weft {

std::vector<ParamTable> info_parameters();

// Reads all of a snapshot and prints a summary. Throws InputError if it is damaged.
void info_command(Context& context, Params& params, const std::string& snapshot);

}  // namespace weft
