#pragma once

#include "libgadget/mesh/rows.h"

namespace weft {

// Between [x][y][z] and [holder of y][x][y][z], the order in which rows travel.
template <bool kToGrouped>
struct GroupRowsByHolder {
  Slabs slabs;
  View<Complex> planes;
  View<Complex> grouped;

  WEFT_HD void operator()(RowShare share) const {
    const size_t x = share.row / slabs.size;
    const int y = static_cast<int>(share.row % slabs.size);
    const int holder = slabs.holder_of(y);
    const size_t first_y = slabs.first_of(holder);
    const size_t grouped_row = first_y * slabs.count() + x * slabs.count_of(holder) + y - first_y;
    for (int z = share.first; z < slabs.row_modes(); z += share.step) {
      Complex& in_plane = planes[size_t{share.row} * slabs.row_modes() + z];
      Complex& in_group = grouped[grouped_row * slabs.row_modes() + z];
      if constexpr (kToGrouped) {
        in_group = in_plane;
      } else {
        in_plane = in_group;
      }
    }
  }
};

}  // namespace weft
