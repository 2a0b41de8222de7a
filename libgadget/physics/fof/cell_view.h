#pragma once

#include "libgadget/core/lanes.h"
#include "libgadget/core/position.h"
#include "libgadget/core/search.h"
#include "libgadget/device/view.h"

// The box is cut into blocks, and each block into eight cells. Only occupied cells are stored, in
// the order of their blocks' x, y and z, so that the cells of a row along z lie side by side.
namespace weft::fof {

// Along a side of the box. With fewer, a cell's diagonal could exceed the least side of a block.
inline constexpr uint32_t kFewestBlocks = 8;
inline constexpr uint32_t kMostBlocks = 1U << 20;

// In quanta, exactly, so that all devices link the same pairs.
WEFT_HD uint64_t distance_squared(Position a, Position b) {
  const auto square = [](int32_t d) { return static_cast<uint64_t>(int64_t{d} * d); };
  const auto d = vec_cast<int32_t>(a - b);
  return square(d.x) + square(d.y) + square(d.z);
}

// Consecutive blocks along one axis, which may cross the face of the box.
struct BlockRange {
  uint32_t first;
  uint32_t count;
};

struct Blocks {
  uint32_t per_side;

  WEFT_HD uint32_t of(uint32_t coordinate) const { return uint64_t{coordinate} * per_side >> 32; }
  // Of an index below twice the side.
  WEFT_HD uint32_t wrap(uint32_t index) const {
    return index < per_side ? index : index - per_side;
  }
  WEFT_HD uint64_t first_key(uint32_t x, uint32_t y, uint32_t z) const {
    return ((uint64_t{x} * per_side + y) * per_side + z) << 3;
  }
  WEFT_HD uint64_t key(Position at) const {
    const auto half = [&](uint32_t coordinate) { return coordinate * per_side >> 31; };
    return first_key(of(at.x), of(at.y), of(at.z)) | half(at.x) << 2 | half(at.y) << 1 | half(at.z);
  }
  WEFT_HD BlockRange around(uint32_t coordinate, uint32_t radius) const {
    const uint64_t centre = (uint64_t{1} << 32) + coordinate;
    const auto low = static_cast<uint32_t>((centre - radius) * per_side >> 32);
    const auto high = static_cast<uint32_t>((centre + radius) * per_side >> 32);
    return {wrap(low), smaller(high - low + 1, per_side)};
  }

  struct Neighbour {
    uint32_t block;
    float gap;  // in quanta
  };
  // The coordinate's own block is the 0th, and the others lie on either side of it in turn.
  WEFT_HD Neighbour nth_nearest(uint32_t coordinate, uint32_t nth) const {
    const uint32_t within = coordinate * per_side;
    const uint32_t steps = (nth + 1) / 2;
    const bool is_above = (nth % 2 == 1) == (within >= 1U << 31);
    const auto to_face = static_cast<float>(is_above ? ~within : within);
    const float gap = nth == 0 ? 0 : to_face + static_cast<float>(steps - 1) * 0x1p32F;
    return {wrap(of(coordinate) + (is_above ? steps : per_side - steps)),
            gap / static_cast<float>(per_side)};
  }
};

struct Ball {
  Position centre;
  uint32_t radius;

  // The rows of blocks that it may touch.
  WEFT_HD uint64_t row_count(Blocks blocks) const {
    return uint64_t{blocks.around(centre.x, radius).count} * blocks.around(centre.y, radius).count;
  }
};

// An array for each axis: a device's pool has gaps for these, but would grow for all three in one.
struct PositionsByAxis {
  View<uint32_t> x, y, z;

  WEFT_HD Position operator[](size_t point) const { return {x[point], y[point], z[point]}; }
};

struct CellView {
  Blocks blocks;
  PositionsByAxis position;   // of each point, cell by cell
  View<const uint32_t> item;  // see Sites
  View<const uint64_t> keys;  // of each cell
  View<const uint32_t> starts;
  View<const uint32_t> buckets;  // the first cell with each value of key >> bucket_shift
  int bucket_shift;

  WEFT_HD uint32_t begin(uint32_t cell) const { return starts[cell]; }
  WEFT_HD uint32_t end(uint32_t cell) const {
    return cell + 1 < starts.size() ? starts[cell + 1] : item.size();
  }

  template <class Visit>
  WEFT_HD void for_cells_in_row(uint32_t x, uint32_t y, BlockRange z, Visit visit) const {
    while (z.count > 0) {
      const uint32_t before_face = smaller(z.count, blocks.per_side - z.first);
      const uint64_t low = blocks.first_key(x, y, z.first);
      const uint64_t high = blocks.first_key(x, y, z.first + before_face);
      const uint64_t bucket = low >> bucket_shift;
      uint32_t cell = partition_point(buckets[bucket], buckets[bucket + 1],
                                      [&](uint32_t other) { return keys[other] < low; });
      for (; cell < keys.size() && keys[cell] < high; ++cell) visit(cell);
      z = {0, z.count - before_face};
    }
  }

  template <class Visit>
  WEFT_HD void for_cells_in_row(const Ball& ball, uint32_t row, Visit visit) const {
    const BlockRange x = blocks.around(ball.centre.x, ball.radius);
    const BlockRange y = blocks.around(ball.centre.y, ball.radius);
    for_cells_in_row(blocks.wrap(x.first + row / y.count), blocks.wrap(y.first + row % y.count),
                     blocks.around(ball.centre.z, ball.radius), visit);
  }

  // Over the cells within a squared distance that may fall on the way, near rows first.
  template <class Bound, class Visit>
  WEFT_HD void for_cells_outwards(Position centre, Bound bound, Visit visit) const {
    for (uint32_t i = 0; i < blocks.per_side; ++i) {
      const auto [x, gap_x] = blocks.nth_nearest(centre.x, i);
      for (uint32_t j = 0; j < blocks.per_side; ++j) {
        const auto [y, gap_y] = blocks.nth_nearest(centre.y, j);
        const float room = static_cast<float>(bound()) * 1.001F - gap_x * gap_x - gap_y * gap_y;
        if (room < 0 && j == 0) return;
        if (room < 0) break;
        const uint32_t half_length = static_cast<uint32_t>(std::sqrt(room)) + 1;
        for_cells_in_row(x, y, blocks.around(centre.z, half_length), visit);
      }
    }
  }
};

// Some particles, and copies of other ranks'. An item is a particle's row, or else a ghost's number
// counted on from the last row.
struct Sites {
  IndexList rows;
  View<const Position> position;
  View<const Position> ghosts;

  WEFT_HD size_t size() const { return rows.size() + ghosts.size(); }
  WEFT_HD uint32_t item(size_t i) const {
    return i < rows.size() ? rows[i] : position.size() + (i - rows.size());
  }
  WEFT_HD Position at(uint32_t item) const {
    return item < position.size() ? position[item] : ghosts[item - position.size()];
  }
};

struct KeySites {
  Sites sites;
  Blocks blocks;
  View<uint64_t> keys;
  View<uint32_t> items;

  WEFT_HD void operator()(size_t i) const {
    const uint32_t item = sites.item(i);
    keys[i] = blocks.key(sites.at(item));
    items[i] = item;
  }
};

struct GatherSites {
  Sites sites;
  View<const uint32_t> items;
  PositionsByAxis position;

  WEFT_HD void operator()(size_t i) const {
    const Position at = sites.at(items[i]);
    position.x[i] = at.x;
    position.y[i] = at.y;
    position.z[i] = at.z;
  }
};

}  // namespace weft::fof
