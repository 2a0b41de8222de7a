#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <vector>

#include "libgadget/device/view.h"

namespace weft {

// The layout of a function of the squared wave number, in fundamentals. Entries are the leading
// bits of a float: one for each of the first kOctave whole numbers, and then as many for each
// doubling.
class WaveTable {
 public:
  static constexpr int kOctaveBits = 13;
  static constexpr uint32_t kOctave = 1U << kOctaveBits;

  // Of a table that covers the squares below `end`.
  static size_t size_for(uint32_t end) { return (place_of(end - 1) >> kPartBits) + 2; }
  // Calls the function from 1 to `largest`, on several threads. At 0 the table has 0.
  static std::vector<float> tabulate(const std::function<double(double)>& function,
                                     uint32_t largest);

  static WEFT_HD float square_at(size_t entry) {
    return std::bit_cast<float>(kOrigin + (static_cast<uint32_t>(entry) << kPartBits)) - kOctave;
  }

  // Linear between two entries, and 0 beyond the table.
  static WEFT_HD float look_up(View<const float> table, uint32_t square) {
    const uint32_t place = place_of(square);
    const uint32_t below = place >> kPartBits;
    if (below + 1 >= table.size()) return 0;
    return table[below] + part_of(place) * (table[below + 1] - table[below]);
  }

 private:
  static constexpr int kPartBits = 23 - kOctaveBits;
  static constexpr uint32_t kParts = 1U << kPartBits;
  static constexpr uint32_t kOrigin = std::bit_cast<uint32_t>(float{kOctave});

  static WEFT_HD uint32_t place_of(uint32_t square) {
    return std::bit_cast<uint32_t>(static_cast<float>(square + kOctave)) - kOrigin;
  }
  static WEFT_HD float part_of(uint32_t place) {
    return static_cast<float>(place % kParts) * (1.0F / kParts);
  }
};

}  // namespace weft
