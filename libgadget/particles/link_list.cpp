#include "libgadget/particles/link_list.h"

#include <bit>

#include "libgadget/device/sort.h"
#include "libgadget/particles/buckets.h"
#include "libgadget/particles/kernels.h"

namespace weft {

LinkList::LinkList(Device& device, Buffer<uint64_t> cell_of_item, size_t cell_count)
    : item_at_place(device, cell_of_item.size()) {
  const size_t count = cell_of_item.size();
  device.for_each(count, CountUp{item_at_place.view()});
  sort_pairs(device, cell_of_item, item_at_place, 0, std::bit_width(cell_count - 1));
  heads = bucket_heads(device, cell_of_item.view(), 0, cell_count);
}

Buffer<uint32_t> LinkList::place_of_item(Device& device) const {
  Buffer<uint32_t> places(device, item_at_place.size());
  device.for_each(places.size(), InvertOrder{item_at_place.view(), places.view()});
  return places;
}

std::vector<uint64_t> LinkList::cell_counts(Device& device) const {
  return bucket_counts(device, heads.view());
}

}  // namespace weft
