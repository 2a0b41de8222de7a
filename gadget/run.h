#pragma once

#include <exception>
#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/params/params.h"

namespace weft {

std::vector<ParamTable> run_parameters();

struct RunOptions {
  std::string from = {};
  bool overwrite = false;
};

// Thrown on all ranks once the checkpoint is written (exit status 75).
struct StoppedEarly : std::exception {};

void run_command(Context& context, Params& params, const RunOptions& options);

}  // namespace weft
