#include "libgadget/device/free_ranges.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace weft {

size_t FreeRanges::take(size_t bytes) {
  // The tightest fit. There are a few dozen gaps at most.
  const auto gap = std::ranges::min_element(
      gaps_, {}, [&](const auto& free) { return free.second >= bytes ? free.second : SIZE_MAX; });
  if (gap == gaps_.end() || gap->second < bytes) {
    high_water_ = std::max(high_water_, top_ + bytes);
    return std::exchange(top_, top_ + bytes);
  }
  const auto [begin, length] = *gap;
  gaps_.erase(gap);
  if (length > bytes) gaps_[begin + bytes] = length - bytes;
  return begin;
}

void FreeRanges::give_back(size_t begin, size_t bytes) {
  size_t end = begin + bytes;
  if (const auto above = gaps_.extract(end)) end += above.mapped();
  if (auto below = gaps_.lower_bound(begin); below != gaps_.begin()) {
    --below;
    if (below->first + below->second == begin) begin = gaps_.extract(below).key();
  }
  if (end == top_) {
    top_ = begin;
  } else {
    gaps_[begin] = end - begin;
  }
}

}  // namespace weft
