#pragma once

#include <cmath>

#include "libgadget/device/view.h"

namespace weft {

struct FindMassRange {
  struct Value {
    float least = INFINITY;
    float most = -INFINITY;
  };

  View<const float> mass;
  IndexList rows;

  WEFT_HD Value operator()(size_t i) const { return {mass[rows[i]], mass[rows[i]]}; }
  static WEFT_HD Value combine(Value a, Value b) {
    return {a.least < b.least ? a.least : b.least, a.most > b.most ? a.most : b.most};
  }
};

}  // namespace weft
