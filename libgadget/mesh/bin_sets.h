#pragma once

#include <algorithm>
#include <cstddef>

namespace weft {

// How many copies of a spectrum's bins to sum into. Threads need many sums to share out, but not
// more of them on a larger mesh.
inline int count_bin_sets(size_t bins, size_t most_sets) {
  constexpr size_t kMostSums = size_t{1} << 18;
  return static_cast<int>(std::clamp<size_t>(kMostSums / bins, 1, most_sets));
}

}  // namespace weft
