#include <algorithm>
#include <numeric>

#include "libgadget/particles/link_list.h"
#include "libgadget/particles/sort_key.h"
#include "tests/particles/bodies.h"
#include "tests/support.h"

namespace weft {
namespace {

Position corner_of(Position position, int level) {
  const uint32_t mask = UINT32_MAX << (32 - level);
  return {position.x & mask, position.y & mask, position.z & mask};
}

BOOST_AUTO_TEST_SUITE(keys)

BOOST_AUTO_TEST_CASE(consecutive_cells_share_a_face) {
  Draws draws(1);
  for (int level = 1; level <= kKeyLevels; ++level) {
    int jumps = 0;
    for (int trial = 0; trial < 500; ++trial) {
      // The first key of a coarser cell, since the curve is likeliest to break there.
      const uint64_t key = hilbert_key(draws.anywhere()) & -keys_per_cell(1 + trial % level);
      if (key == 0) continue;
      const Vec3d step = to_coordinates(hilbert_corner(key, level), 1) -
                         to_coordinates(hilbert_corner(key - 1, level), 1);
      jumps += norm(step) == std::ldexp(1, -level) ? 0 : 1;
    }
    BOOST_TEST(jumps == 0, "level " << level);
  }
}

BOOST_AUTO_TEST_CASE(a_prefix_names_a_cell_and_gives_its_corner) {
  Draws draws(2);
  for (int level = 1; level <= kKeyLevels; ++level) {
    int wrong_corners = 0;
    int wrong_levels = 0;
    for (int trial = 0; trial < 500; ++trial) {
      const Position position = draws.anywhere();
      const uint64_t key = hilbert_key(position);
      wrong_corners += hilbert_corner(key, level) == corner_of(position, level) ? 0 : 1;
      Position sibling = position;
      sibling[trial % 3] ^= (draws.word() | 1U << 31) >> (level - 1);
      wrong_levels += common_level(key, hilbert_key(sibling)) == level - 1 ? 0 : 1;
    }
    BOOST_TEST(wrong_corners == 0, "level " << level);
    BOOST_TEST(wrong_levels == 0, "level " << level);
  }
}

BOOST_AUTO_TEST_CASE(the_top_key_outranks_the_hilbert_key) {
  const uint64_t last_key = keys_per_cell(0) - 1;
  for (const uint32_t values : {2, 3, 7, 8, 9, 100000}) {
    const SortKey packing(values);
    BOOST_TEST(packing.top(packing.pack(values - 1, last_key)) == values - 1);
    BOOST_TEST(packing.pack(values - 2, last_key) < packing.pack(values - 1, 0));
  }
  BOOST_TEST(SortKey(2).pack(0, last_key) == last_key);
}

WEFT_DEVICE_TEST(a_link_list_groups_items_stably) {
  Device& device = context.device;
  Draws draws(3);
  for (const size_t items : {0, 1, 9001}) {
    for (const size_t cells : {1, 2, 257, 20000}) {
      std::vector<uint64_t> cell(items);
      std::vector<uint64_t> counts(cells);
      for (uint64_t& value : cell) ++counts[value = draws.word() % cells];
      std::vector<uint32_t> order(items);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](uint32_t item) { return cell[item]; });
      std::vector<uint32_t> place(items);
      for (size_t i = 0; i < items; ++i) place[order[i]] = i;
      std::vector<uint32_t> heads(cells + 1);
      std::partial_sum(counts.begin(), counts.end(), heads.begin() + 1);

      const LinkList list(device, {device, cell}, cells);
      BOOST_TEST((device.download(list.item_at_place.view()) == order));
      BOOST_TEST((device.download(list.place_of_item(device).view()) == place));
      BOOST_TEST((device.download(list.heads.view()) == heads));
      BOOST_TEST((list.cell_counts(device) == counts));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
