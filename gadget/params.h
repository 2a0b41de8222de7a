#pragma once

#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/params/params.h"

namespace weft {

// Only the root rank reads the file. Collective.
Params load_params(const Communicator& comm, const std::vector<ParamTable>& tables,
                   const std::string& path, const std::vector<std::string>& overrides);

// `weft params`: a commented parameter file that sets every default, or else its override.
std::string params_text(const std::vector<ParamTable>& tables,
                        const std::vector<std::string>& overrides);

// Says once which of the given parameters change nothing.
void report_unused(const Context& context, const Params& params);

}  // namespace weft
