#pragma once

#include <boost/test/unit_test.hpp>
#include <string>
#include <string_view>

#include "libgadget/core/error.h"

namespace weft {

// For BOOST_TEST: whether `action` throws an InputError whose message holds `expected`.
template <class Action>
boost::test_tools::predicate_result refused_with(std::string_view expected, Action action) {
  boost::test_tools::predicate_result result(false);
  try {
    action();
    result.message() << "accepted; expected: " << expected;
  } catch (const InputError& error) {
    result = std::string_view(error.what()).find(expected) != std::string_view::npos;
    result.message() << error.what() << "; expected: " << expected;
  }
  return result;
}

}  // namespace weft
