#include "libgadget/physics/fof/cell_list.h"

#include <bit>

#include "libgadget/particles/buckets.h"
#include "libgadget/physics/fof/lists.h"

namespace weft::fof {

CellList::CellList(Device& device, const Sites& sites, double least_side)
    : blocks_{static_cast<uint32_t>(
          std::clamp<double>(kQuantaPerBox / (least_side + 1), kFewestBlocks, kMostBlocks))},
      items_(device, sites.size()) {
  const uint64_t last_key = blocks_.first_key(blocks_.per_side, 0, 0) - 1;
  {
    Buffer<uint64_t> site_keys(device, sites.size());
    device.for_each(sites.size(), KeySites{sites, blocks_, site_keys.view(), items_.view()});
    sort_pairs(device, site_keys, items_, 0, std::bit_width(last_key));
    starts_ = run_starts(device, site_keys.view());
    keys_ = gather(device, site_keys.view(), starts_.view());
  }
  for (Buffer<uint32_t>& axis : axes_) axis = Buffer<uint32_t>(device, sites.size());
  position_ = {axes_[0].view(), axes_[1].view(), axes_[2].view()};
  device.for_each(sites.size(), GatherSites{sites, items_.view(), position_});

  constexpr size_t kCellsPerBucket = 4;
  bucket_shift_ = std::bit_width(last_key / (2 * size() / kCellsPerBucket + 1));
  buckets_ = bucket_heads(device, keys_.view(), bucket_shift_, (last_key >> bucket_shift_) + 1);
}

}  // namespace weft::fof
