#include "libgadget/mesh/wave_table.h"

#include <algorithm>

namespace weft {

std::vector<float> WaveTable::tabulate(const std::function<double(double)>& function,
                                       uint32_t largest) {
  std::vector<float> values(size_for(largest + 1));
  const size_t last = values.size() - 2;
#pragma omp parallel for
  for (size_t entry = 1; entry <= last; ++entry) {
    // Rounding to a float may have put the last entry past `largest`.
    values[entry] = static_cast<float>(function(std::min<double>(square_at(entry), largest)));
  }
  // The function may end before the next entry, so that one continues the line through `largest`.
  if (const float part = part_of(place_of(largest)); part > 0) {
    values.back() = values[last] + static_cast<float>(function(largest) - values[last]) / part;
  }
  return values;
}

}  // namespace weft
