#pragma once

#include "libgadget/core/portable.h"

namespace weft {

// The first index of [begin, end) at which `before` is false; std::partition_point for kernels.
template <class Index, class Predicate>
WEFT_HD Index partition_point(Index begin, Index end, Predicate before) {
  while (begin < end) {
    const Index middle = begin + (end - begin) / 2;
    const bool go_right = before(middle);
    begin = go_right ? middle + 1 : begin;
    end = go_right ? end : middle;
  }
  return begin;
}

template <class Integer>
WEFT_HD constexpr Integer ceil_div(Integer count, Integer step) {
  return (count + step - 1) / step;
}

}  // namespace weft
