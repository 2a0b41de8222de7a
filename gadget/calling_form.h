#pragma once

#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/params/params.h"

namespace weft {

// MP-Gadget's command line: FILE [FLAG [SNAPNUM]].
struct CallingForm {
  static constexpr int kInitialConditions = -1;

  int flag = 2;
  int snapshot = kInitialConditions;
  bool overwrite = false;
};

// Refuses a flag or number that means nothing.
std::vector<ParamTable> calling_form_parameters(const CallingForm& form);

void calling_form_command(Context& context, Params& params, const CallingForm& form);

}  // namespace weft
