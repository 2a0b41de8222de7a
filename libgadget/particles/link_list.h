#pragma once

#include "libgadget/device/buffer.h"

namespace weft {

// Items grouped by cell, in their original order within each.
struct LinkList {
  LinkList(Device& device, Buffer<uint64_t> cell_of_item, size_t cell_count);

  Buffer<uint32_t> place_of_item(Device& device) const;
  std::vector<uint64_t> cell_counts(Device& device) const;

  Buffer<uint32_t> heads;  // cell c holds the places [heads[c], heads[c + 1])
  Buffer<uint32_t> item_at_place;
};

}  // namespace weft
