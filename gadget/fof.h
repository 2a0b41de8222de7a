#pragma once

#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/io/piece_plan.h"
#include "libgadget/params/params.h"

namespace weft {

struct FofOptions {
  std::string sorted;  // where to write the particles in group order, if anywhere
  bool times_labels = false;
  PieceLimits limits = {};
};

std::vector<ParamTable> fof_command_parameters();

// Writes the group catalogue of a snapshot in any format, in pieces where a run's would be.
void fof_command(Context& context, Params& params, const std::string& snapshot,
                 const std::string& out, const FofOptions& options = {});

}  // namespace weft
