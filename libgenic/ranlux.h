#pragma once

#include <cstdint>

#include "libgadget/core/portable.h"

namespace weft {

// Luescher's 48-bit subtract-with-borrow generator, bit for bit GSL's ranlxd1, for use in kernels.
class Ranlux {
 public:
  WEFT_HD explicit Ranlux(uint32_t seed) {
    // The seed's 31 bits start the sequence b[n] = b[n - 31] xor b[n - 13].
    // GSL reads the seed as a signed number, of which only the size counts.
    const uint32_t size = seed > 0x7fffffff ? 0 - seed : seed;
    uint32_t bits = (seed == 0 ? 1 : size) & 0x7fffffff;
    for (uint64_t& word : words_) {
      for (int bit = 0; bit < kBits; ++bit) {
        word = (word << 1) | (~bits & 1);
        bits = (bits >> 1) | (((bits ^ (bits >> 18)) & 1) << 30);
      }
    }
  }

  // In [0, 1).
  WEFT_HD double uniform() {
    if (delivered_ == kLag) advance();
    return static_cast<double>(static_cast<int64_t>(words_[delivered_++])) * 0x1p-48;
  }

 private:
  static constexpr int kBits = 48;
  static constexpr int kLag = 12;
  static constexpr int kShortLag = 5;
  static constexpr int kWordsPerAdvance = 202;

  // Replaces the first kCount words of a ring whose oldest word is at 0.
  template <int kCount>
  WEFT_HD static void subtract_with_borrow(uint64_t (&ring)[kLag], uint64_t& borrow) {
    WEFT_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const uint64_t difference = ring[(i + kLag - kShortLag) % kLag] - ring[i] - borrow;
      borrow = difference >> 63;
      ring[i] = difference & ((uint64_t{1} << kBits) - 1);
    }
  }

  // Works on a copy with constant indices only, which stays in registers.
  WEFT_HD void advance() {
    constexpr int kRest = kWordsPerAdvance % kLag;
    uint64_t ring[kLag];
    uint64_t borrow = borrow_;
    WEFT_UNROLL
    for (int i = 0; i < kLag; ++i) ring[i] = words_[i];
    for (int turn = 0; turn < kWordsPerAdvance / kLag; ++turn) {
      subtract_with_borrow<kLag>(ring, borrow);
    }
    subtract_with_borrow<kRest>(ring, borrow);
    WEFT_UNROLL
    for (int i = 0; i < kLag; ++i) words_[i] = ring[(i + kRest) % kLag];
    borrow_ = borrow;
    delivered_ = 0;
  }

  uint64_t words_[kLag] = {};  // oldest first
  uint64_t borrow_ = 0;
  int delivered_ = kLag;
};

}  // namespace weft
