#pragma once

#include "gadget/run.h"

namespace weft {

// All that `weft run` does before its first write, and what it would do after.
void check_command(Context& context, Params& params, const RunOptions& options);

}  // namespace weft
