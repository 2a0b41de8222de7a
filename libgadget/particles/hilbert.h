#pragma once

#include <cstdint>

#include "libgadget/core/position.h"

// The Hilbert curve by Skilling's transposition (2004, AIP Conf. Proc. 707, 381), without branches
// so that loops over it vectorise. The first 3n bits of a key name the octree cell of level n.
namespace weft {

inline constexpr int kKeyLevels = 21;
inline constexpr int kKeyBits = 3 * kKeyLevels;

namespace hilbert_detail {

// Inverts the lower bits of `first` if `axis` has this bit set, else swaps them between the two.
WEFT_HD void rotate(uint32_t& first, uint32_t& axis, int bit) {
  const uint32_t lower = (1U << bit) - 1;
  const uint32_t set = 0U - (axis >> bit & 1U);
  const uint32_t swapped = (first ^ axis) & lower & ~set;
  first ^= (lower & set) | swapped;
  axis ^= swapped;
}

WEFT_HD uint64_t spread(uint64_t bits) {
  bits = (bits | bits << 32) & 0x001f00000000ffff;
  bits = (bits | bits << 16) & 0x001f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & 0x1249249249249249;
}

WEFT_HD uint32_t compact(uint64_t bits) {
  bits &= 0x1249249249249249;
  bits = (bits | bits >> 2) & 0x10c30c30c30c30c3;
  bits = (bits | bits >> 4) & 0x100f00f00f00f00f;
  bits = (bits | bits >> 8) & 0x001f0000ff0000ff;
  bits = (bits | bits >> 16) & 0x001f00000000ffff;
  return (bits | bits >> 32) & 0x1fffff;
}

}  // namespace hilbert_detail

WEFT_HD uint64_t hilbert_key(Position position) {
  using namespace hilbert_detail;
  uint32_t x = position.x >> (32 - kKeyLevels);
  uint32_t y = position.y >> (32 - kKeyLevels);
  uint32_t z = position.z >> (32 - kKeyLevels);
  WEFT_UNROLL
  for (int bit = kKeyLevels - 1; bit > 0; --bit) {
    rotate(x, x, bit);
    rotate(x, y, bit);
    rotate(x, z, bit);
  }
  y ^= x;
  z ^= y;
  uint32_t parity = z >> 1;
  WEFT_UNROLL
  for (int shift = 1; shift < 32; shift *= 2) parity ^= parity >> shift;
  return spread(x ^ parity) << 2 | spread(y ^ parity) << 1 | spread(z ^ parity);
}

// The lowest corner of the cell of this level (1 or more) that holds the key.
WEFT_HD Position hilbert_corner(uint64_t key, int level) {
  using namespace hilbert_detail;
  const uint64_t cell = key >> 3 * (kKeyLevels - level);
  const uint64_t gray = cell ^ cell >> 1;
  uint32_t x = compact(gray >> 2);
  uint32_t y = compact(gray >> 1);
  uint32_t z = compact(gray);
  for (int bit = 1; bit < level; ++bit) {
    rotate(x, z, bit);
    rotate(x, y, bit);
    rotate(x, x, bit);
  }
  return {x << (32 - level), y << (32 - level), z << (32 - level)};
}

WEFT_HD uint64_t keys_per_cell(int level) { return uint64_t{1} << 3 * (kKeyLevels - level); }

// The deepest level at which two keys lie in one cell.
WEFT_HD int common_level(uint64_t a, uint64_t b) {
#ifdef __CUDA_ARCH__
  return __clzll((a ^ b) << 1 | 1) / 3;
#else
  return __builtin_clzll((a ^ b) << 1 | 1) / 3;
#endif
}

}  // namespace weft
