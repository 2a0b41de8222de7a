#pragma once

#include <string>

#include "libgadget/comm/context.h"
#include "libgadget/params/params.h"

namespace weft {

struct BenchOptions {
  std::string snapshot;  // if empty, a built-in box is evolved to z = 0 first
  std::string json;
  int grid = 0;  // of the built-in box; 0 suits it to the device
};

// Times the stages of a full force, and a step of few particles.
void bench_command(Context& context, Params& params, const BenchOptions& options);

}  // namespace weft
