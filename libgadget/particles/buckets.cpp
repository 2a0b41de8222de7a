#include "libgadget/particles/buckets.h"

#include <numeric>

#include "libgadget/particles/kernels.h"

namespace weft {

Buffer<uint32_t> bucket_heads(Device& device, View<const uint64_t> sorted_keys, int shift,
                              size_t buckets) {
  Buffer<uint32_t> heads(device, buckets + 1);
  device.for_each(heads.size(), FindBucketHeads{sorted_keys, shift, heads.view()});
  return heads;
}

std::vector<uint64_t> bucket_counts(Device& device, View<const uint32_t> heads) {
  const auto ends = device.download(heads.subview(1, heads.size() - 1));
  std::vector<uint64_t> counts(ends.size());
  std::adjacent_difference(ends.begin(), ends.end(), counts.begin());
  return counts;
}

}  // namespace weft
