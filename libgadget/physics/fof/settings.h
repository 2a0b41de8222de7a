#pragma once

#include "libgadget/step/module.h"

namespace weft {

ParamTable fof_parameters();

namespace fof {

struct Settings {
  double linking_length;   // in quanta
  uint32_t primary_types;  // a bit for each
  uint32_t secondary_types;
  uint32_t least_members;
  bool lists_members;
};

Settings read_settings(const Params& params, const Universe& universe);

}  // namespace fof
}  // namespace weft
