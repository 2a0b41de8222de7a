#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace weft {

template <class To, class From>
To narrow(From value) {
  if (!std::in_range<To>(value)) {
    throw std::overflow_error("the count " + std::to_string(value) + " is too large for one rank");
  }
  return static_cast<To>(value);
}

}  // namespace weft
