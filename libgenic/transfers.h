#pragma once

#include <map>
#include <set>

#include "libgadget/params/params.h"
#include "libgenic/transfer_table.h"

namespace weft {

// How a component follows the density contrast of all matter.
struct Transfer {
  FunctionOfK density = [](double) { return 1.0; };
  // The derivative of its contrast by ln a. If empty, all scales grow at the background's rate.
  FunctionOfK velocity = {};
};

ParamTable transfer_parameters();

// Resolves and returns DifferentTransferFunctions.
bool components_differ(Params& params, const Cosmology& cosmology);

// At scale factor `a`, and valid over `needed`.
std::map<Component, Transfer> read_transfers(Params& params, const Background& background, double a,
                                             WavenumberRange needed,
                                             const std::set<Component>& components);

}  // namespace weft
