#pragma once

#include <cstddef>
#include <cstdint>

namespace weft {

struct KeyValueArrays {
  uint64_t* keys;
  uint32_t* values;

  KeyValueArrays operator+(size_t offset) const { return {keys + offset, values + offset}; }
};

// Stable, on key bits [begin_bit, end_bit). The result is in `next`, and `prev` is spoilt.
void cpu_radix_sort(KeyValueArrays prev, KeyValueArrays next, size_t count, int begin_bit,
                    int end_bit);

}  // namespace weft
