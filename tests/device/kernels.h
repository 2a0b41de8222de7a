#pragma once

#include "libgadget/core/atomic.h"
#include "libgadget/device/view.h"

namespace weft {

struct CountVisits {
  View<uint32_t> visits;

  WEFT_HD void operator()(size_t i) const { atomic_add(visits[i], 1U); }
};

struct SumAndMaximum {
  struct Value {
    uint64_t sum = 0;
    uint32_t maximum = 0;
  };
  View<const uint32_t> values;

  WEFT_HD Value operator()(size_t i) const { return {values[i], values[i]}; }
  static WEFT_HD Value combine(Value a, Value b) {
    return {a.sum + b.sum, a.maximum > b.maximum ? a.maximum : b.maximum};
  }
};

}  // namespace weft
