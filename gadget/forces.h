#pragma once

#include <string>

#include "libgadget/comm/context.h"
#include "libgadget/params/params.h"

namespace weft {

// Writes the snapshot again with the accelerations that a run would find.
void forces_command(Context& context, Params& params, const std::string& snapshot,
                    const std::string& out);

}  // namespace weft
