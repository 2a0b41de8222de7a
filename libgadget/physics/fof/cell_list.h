#pragma once

#include "libgadget/device/buffer.h"
#include "libgadget/physics/fof/cell_view.h"

namespace weft::fof {

// A link list of the occupied cells only: at the size of a linking length, a thousand cells stand
// empty for each particle.
class CellList {
 public:
  // Blocks are as small as they can be while wider than `least_side`, in quanta.
  CellList(Device& device, const Sites& sites, double least_side);

  size_t size() const { return starts_.size(); }
  CellView view() const {
    return {blocks_,        position_,       items_.view(), keys_.view(),
            starts_.view(), buckets_.view(), bucket_shift_};
  }
  // Frees all but the items of each cell.
  void end_searches() {
    position_ = {};
    axes_ = {};
    keys_ = {};
    buckets_ = {};
  }

 private:
  Blocks blocks_;
  std::array<Buffer<uint32_t>, 3> axes_;
  PositionsByAxis position_;
  Buffer<uint32_t> items_;
  Buffer<uint64_t> keys_;
  Buffer<uint32_t> starts_;
  Buffer<uint32_t> buckets_;
  int bucket_shift_ = 0;
};

}  // namespace weft::fof
