#include "libgadget/tree/points.h"

#include "libgadget/core/narrow.h"
#include "libgadget/core/search.h"
#include "libgadget/device/sort.h"
#include "libgadget/particles/kernels.h"
#include "libgadget/tree/point_kernels.h"

namespace weft {

Points::Points(Device& device, const PointSupply& supply, int depth, bool in_order, bool for_tree)
    : device_(&device), depth_(depth) {
  const Phase phase(device, "sort");
  const size_t count = narrow<int32_t>(supply.size());
  allocate(count);
  device.for_each(count, CopySupply{supply, view_});
  if (in_order || (is_few() && !for_tree)) return;

  Buffer<uint32_t> order(device, count);
  device.for_each(count, CountUp{order.view()});
  {
    Buffer<uint64_t> unsorted = keys();
    sort_pairs(device, unsorted, order, kKeyBits - 3 * depth, kKeyBits);
  }
  *this = subset(order.view());
}

Points Points::subset(View<const uint32_t> chosen) const {
  Points next;
  next.device_ = device_;
  next.depth_ = depth_;
  next.allocate(chosen.size());
  device_->for_each(chosen.size(), GatherPoints{chosen, view_, next.view_});
  return next;
}

Buffer<uint64_t> Points::keys() const {
  Buffer<uint64_t> keys(*device_, size());
  device_->for_each(size(), KeyPoints{view_, keys.view()});
  return keys;
}

void Points::allocate(size_t count) {
  // Each column starts on a cache line, and not a large power of two from the next, where all would
  // compete for the same cache sets.
  constexpr size_t kLineWords = 32;
  const size_t pitch = (ceil_div(count, kLineWords) | 5) * kLineWords;
  words_ = Buffer<uint32_t>(*device_, 5 * pitch);
  const auto column = [&](size_t index) { return words_.view().subview(index * pitch, count); };
  view_ = {column(0), column(1), column(2), column(3).as<float>(), column(4)};
}

}  // namespace weft
