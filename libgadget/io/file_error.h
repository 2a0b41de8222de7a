#pragma once

#include <stdexcept>
#include <string>

namespace weft {

// Names the attribute, dataset or block, but leaves naming the file to the caller.
class FileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Such as "(8, 3)", for messages.
template <class Integers>
std::string tuple_text(const Integers& values) {
  std::string text;
  for (const auto value : values) text += (text.empty() ? "" : ", ") + std::to_string(value);
  return "(" + text + ")";
}

}  // namespace weft
