#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <vector>

#include "libgadget/device/view.h"

namespace weft {

// A function of the whole number n^2, in a table that grows only as its logarithm. The nodes are
// the numbers of 16 significant bits: all below 2^16, and 2^15 in each octave above, which straight
// lines join.
struct RadialTable {
  // The function is called from 1 to `largest`, on several threads. At 0 the table has 0.
  static std::vector<float> tabulate(const std::function<double(double)>& function, int largest);

  View<const float> values;

  WEFT_HD float operator()(int n2) const {
    if (n2 < kWholeNodes) return values[n2];
    const auto [node, fraction] = locate(n2);
    return values[node] + fraction * (values[node + 1] - values[node]);
  }

  static constexpr int kWholeNodes = 1 << 16;
  // As floats, the further nodes have evenly spaced bit patterns.
  static constexpr uint32_t kNodeStep = 1 << 8;
  static constexpr uint32_t kFirstPattern = std::bit_cast<uint32_t>(float{kWholeNodes});

  struct Place {
    uint32_t node;
    float fraction;  // of the way to the next
  };
  // From kWholeNodes on.
  WEFT_HD static Place locate(int n2) {
    const uint32_t pattern = std::bit_cast<uint32_t>(static_cast<float>(n2)) - kFirstPattern;
    return {kWholeNodes + pattern / kNodeStep, static_cast<float>(pattern % kNodeStep) / kNodeStep};
  }
};

}  // namespace weft
