#pragma once

#include "libgadget/core/search.h"
#include "libgadget/device/view.h"

namespace weft {

struct DomainView {
  View<const uint64_t> ends;  // rank r owns the Hilbert keys from ends[r - 1] up to ends[r]
  uint32_t rank;

  WEFT_HD uint32_t owner(uint64_t key) const {
    return partition_point<uint32_t>(0, ends.size(), [&](uint32_t r) { return ends[r] <= key; });
  }
};

}  // namespace weft
