#pragma once

#include <cstddef>
#include <map>

namespace weft {

// Hands out ranges of an address space that has no end, and keeps those in use low in it.
class FreeRanges {
 public:
  size_t take(size_t bytes);
  void give_back(size_t begin, size_t bytes);
  // No range has ever reached past this.
  size_t high_water() const { return high_water_; }

 private:
  std::map<size_t, size_t> gaps_;  // lengths by beginning, all below top_
  size_t top_ = 0;
  size_t high_water_ = 0;
};

}  // namespace weft
