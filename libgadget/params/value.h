#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "libgadget/params/spec.h"

namespace weft {

// std::monostate is an automatic value that is not resolved yet.
using ParamValue =
    std::variant<std::monostate, int64_t, double, bool, std::string, std::vector<double>>;

// Consumes the whole text, or throws an InputError that starts with `context`.
ParamValue parse_value(const ParamSpec& spec, std::string_view text, std::string_view context);

// Text that parse_value reads back exactly.
std::string format_value(const ParamValue& value);

}  // namespace weft
