#pragma once

#include <vector>

#include "libgadget/device/buffer.h"

namespace weft {

// Where each value of key >> shift begins, and where the last ends.
Buffer<uint32_t> bucket_heads(Device& device, View<const uint64_t> sorted_keys, int shift,
                              size_t buckets);

std::vector<uint64_t> bucket_counts(Device& device, View<const uint32_t> heads);

}  // namespace weft
