#pragma once

#include "libgadget/physics/fof/cell_view.h"
#include "libgadget/physics/fof/union_find.h"

namespace weft::fof {

// A label names a set of linked particles by a rank, in the upper half, and one of its items.
inline constexpr uint64_t kNoLabel = ~uint64_t{0};

// The points of a cell are all linked to each other, so the sets are of cells. Each cell looks at
// the blocks after its own, and the others look at it.
struct LinkCells {
  CellView cells;
  uint64_t length_squared;
  UnionFind sets;

  WEFT_HD void operator()(size_t cell) const {
    const Blocks blocks = cells.blocks;
    const Position at = cells.position[cells.begin(cell)];
    const Position block{blocks.of(at.x), blocks.of(at.y), blocks.of(at.z)};
    const uint64_t key = cells.keys[cell];
    const uint32_t minus_one = blocks.per_side - 1;
    // The rows (0, 0), (0, 1), (1, -1), (1, 0) and (1, 1).
    for (uint32_t row = 1; row < 6; ++row) {
      const uint32_t x = blocks.wrap(block.x + row / 3);
      const uint32_t y = blocks.wrap(blocks.wrap(block.y + minus_one) + row % 3);
      const BlockRange z =
          row == 1 ? BlockRange{block.z, 2} : BlockRange{blocks.wrap(block.z + minus_one), 3};
      cells.for_cells_in_row(x, y, z, [&](uint32_t other) {
        if (other > cell || cells.keys[other] >> 3 != key >> 3) link(cell, other);
      });
    }
  }

  WEFT_HD void link(uint32_t cell, uint32_t other) const {
    const uint32_t first = cells.begin(other);
    const uint32_t end = cells.end(other);
    const uint32_t own_end = cells.end(cell);
    const bool is_crowded = end - first + own_end - cells.begin(cell) > 3;
    for (uint32_t point = cells.begin(cell); point < own_end; ++point) {
      // Crowded cells are mostly joined through their neighbours before long.
      if (is_crowded && sets.find(cell) == sets.find(other)) return;
      const Position at = cells.position[point];
      for (uint32_t partner = first; partner < end; ++partner) {
        if (distance_squared(at, cells.position[partner]) <= length_squared) {
          return sets.unite(cell, other);
        }
      }
    }
  }
};

// The item of a set's first point leads it, and holds the lowest label known for it.
struct LinkedSets {
  CellView cells;
  UnionFind sets;
  View<uint64_t> labels;  // of each item

  WEFT_HD uint32_t leader(uint32_t cell) const { return cells.item[cells.begin(sets.find(cell))]; }
  WEFT_HD void label_cell(uint32_t cell, uint64_t label) const {
    for (uint32_t point = cells.begin(cell), end = cells.end(cell); point < end; ++point) {
      labels[cells.item[point]] = label;
    }
  }
};

struct LabelByLeader {
  LinkedSets linked;
  uint64_t rank;

  WEFT_HD void operator()(size_t cell) const {
    linked.label_cell(cell, rank << 32 | linked.leader(cell));
  }
};

struct FollowLeader {
  LinkedSets linked;

  WEFT_HD void operator()(size_t cell) const {
    linked.label_cell(cell, linked.labels[linked.leader(cell)]);
  }
};

// Gives each leader the lowest label that its ghosts have at home. Not 0 if any label fell.
struct AdoptLowerLabels {
  using Value = uint32_t;

  LinkedSets linked;
  View<const uint64_t> home_labels;

  WEFT_HD Value operator()(size_t cell) const {
    const CellView& cells = linked.cells;
    const size_t first_ghost = linked.labels.size() - home_labels.size();
    uint64_t lowest = kNoLabel;
    for (uint32_t point = cells.begin(cell), end = cells.end(cell); point < end; ++point) {
      const uint32_t item = cells.item[point];
      if (item >= first_ghost) lowest = smaller(lowest, home_labels[item - first_ghost]);
    }
    if (lowest == kNoLabel) return 0;
    uint64_t& label = linked.labels[linked.leader(cell)];
    uint64_t seen = contested(label);
    const bool falls = lowest < seen;
    while (lowest < seen) seen = compare_and_swap(label, seen, lowest);
    return falls ? 1 : 0;
  }
  static WEFT_HD Value combine(Value a, Value b) { return a | b; }
};

// Gives a secondary particle that has no label yet that of the nearest primary one within reach.
struct AttachToNearest {
  CellView cells;
  uint64_t reach_squared;
  // All primaries this close are linked to each other, so any of them will do.
  uint64_t close_enough;
  IndexList rows;
  View<const Position> position;
  View<uint64_t> labels;

  WEFT_HD void operator()(size_t i) const {
    if (labels[rows[i]] != kNoLabel) return;
    const Position centre = position[rows[i]];
    uint64_t least = ~uint64_t{0};
    uint32_t nearest = 0;
    const auto search = [&](uint32_t cell) {
      for (uint32_t point = cells.begin(cell); least > close_enough && point < cells.end(cell);
           ++point) {
        const uint64_t squared = distance_squared(centre, cells.position[point]);
        // A tie goes by position, which does not depend on the ranks.
        if (squared < least ||
            (squared == least && precedes(cells.position[point], cells.position[nearest]))) {
          least = squared;
          nearest = point;
        }
      }
    };
    cells.for_cells_outwards(
        centre, [&] { return smaller(least, reach_squared); }, search);
    if (least <= reach_squared) labels[rows[i]] = labels[cells.item[nearest]];
  }

  static WEFT_HD bool precedes(Position a, Position b) {
    if (a.x != b.x) return a.x < b.x;
    return a.y != b.y ? a.y < b.y : a.z < b.z;
  }
};

}  // namespace weft::fof
