#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <utility>

namespace weft {

// Lines for the user. Only one rank has a stream.
class Log {
 public:
  explicit Log(std::FILE* stream) : stream_(stream) {}

  template <class... Args>
  void operator()(fmt::format_string<Args...> format, Args&&... args) const {
    if (stream_ == nullptr) return;
    fmt::print(stream_, "{}\n", fmt::format(format, std::forward<Args>(args)...));
    std::fflush(stream_);
  }

 private:
  std::FILE* stream_;
};

}  // namespace weft
