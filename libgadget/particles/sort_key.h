#pragma once

#include <bit>

#include "libgadget/particles/hilbert.h"

namespace weft {

// Packs a top key (a type, a destination rank or "removed") and a Hilbert key into 64 bits. The top
// key is only as wide as its values need; the Hilbert key gives up its finest bits to make room.
class SortKey {
 public:
  explicit SortKey(uint32_t top_values) : top_bits_(std::bit_width((top_values - 1) | 1U)) {}

  WEFT_HD uint64_t pack(uint32_t top, uint64_t hilbert) const {
    return uint64_t{top} << top_shift() | hilbert >> (top_bits_ - 1);
  }
  WEFT_HD uint32_t top(uint64_t key) const { return key >> top_shift(); }
  WEFT_HD int top_shift() const { return 64 - top_bits_; }

 private:
  int top_bits_;
};

}  // namespace weft
