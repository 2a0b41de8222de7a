#pragma once

#include <string>
#include <string_view>
#include <vector>

// MP-Gadget's parameter syntax: a name and a value on each line, apart by blanks or `=`.
// `#` and `%` start a comment, except inside a quoted value.
namespace weft {

struct Assignment {
  std::string name;
  std::string value;  // without quotes
  std::string place;  // "file:line" or "--set"
};

std::vector<Assignment> parse_assignments(std::string_view text, std::string_view file_name);

// `Name=value` from the command line, which has no comments.
Assignment parse_override(std::string_view text);

// A line that parse_assignments reads back.
std::string format_assignment(std::string_view name, std::string_view value);

}  // namespace weft
