#pragma once

#include <optional>

#include "libgadget/device/buffer.h"

namespace weft {

// Stable, on key bits [begin_bit, end_bit).
inline void sort_pairs(Device& device, Buffer<uint64_t>& keys, Buffer<uint32_t>& values,
                       int begin_bit = 0, int end_bit = 64) {
  if (keys.size() < 2 || begin_bit >= end_bit) return;
  DoubleBuffer key_halves(device, keys, keys.size());
  DoubleBuffer value_halves(device, values, values.size());
  if (device.radix_sort(keys.view(), key_halves.next(), values.view(), value_halves.next(),
                        begin_bit, end_bit)) {
    key_halves.swap();
    value_halves.swap();
  }
}

// The rising indices of the values that reach `threshold`. A caller who knows how many there are
// saves memory and a wait for the device.
inline Buffer<uint32_t> select_at_least(Device& device, View<const uint8_t> values,
                                        uint8_t threshold, std::optional<size_t> known_count = {}) {
  Buffer<uint32_t> indices(device, known_count.value_or(values.size()));
  if (indices.size() == 0) return indices;
  Buffer<uint32_t> count(device, 1);
  device.select(values, threshold, indices.view(), count.view());
  if (!known_count) indices.truncate(device.read(count.view(), 0));
  return indices;
}

}  // namespace weft
