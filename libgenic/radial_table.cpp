#include "libgenic/radial_table.h"

#include <algorithm>

namespace weft {

std::vector<float> RadialTable::tabulate(const std::function<double(double)>& function,
                                         int largest) {
  const auto [last, fraction] =
      largest < kWholeNodes ? Place{static_cast<uint32_t>(largest), 0} : locate(largest);
  std::vector<float> values(last + 2);
  const uint32_t end = last + 1;
#pragma omp parallel for
  for (uint32_t node = 1; node < end; ++node) {
    const double n2 = node < kWholeNodes
                          ? static_cast<float>(node)
                          : std::bit_cast<float>(kFirstPattern + (node - kWholeNodes) * kNodeStep);
    // Rounding to a float may have put the last node past `largest`.
    values[node] = static_cast<float>(function(std::min<double>(n2, largest)));
  }
  // The function may end before the next node, so that one continues the line through `largest`.
  if (fraction > 0) {
    values.back() = values[last] + static_cast<float>(function(largest) - values[last]) / fraction;
  }
  return values;
}

}  // namespace weft
