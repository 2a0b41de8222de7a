#pragma once

#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/params/params.h"

namespace weft {

// Those that fill the gaps of a header.
std::vector<ParamTable> convert_parameters();

// Writes the particles of a file in any format, with their further datasets, as Weft's HDF5.
void convert_command(Context& context, Params& params, const std::string& in,
                     const std::string& out);

}  // namespace weft
