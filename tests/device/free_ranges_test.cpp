#include "libgadget/device/free_ranges.h"

#include <boost/test/unit_test.hpp>
#include <iterator>
#include <random>

namespace weft {
namespace {

BOOST_AUTO_TEST_SUITE(free_ranges)

BOOST_AUTO_TEST_CASE(ranges_never_overlap_and_join_when_given_back) {
  std::mt19937 random(1);
  FreeRanges ranges;
  std::map<size_t, size_t> taken;
  size_t overlaps = 0;
  for (int turn = 0; turn < 5000; ++turn) {
    if (taken.size() > random() % 40) {
      const auto range = taken.extract(std::next(taken.begin(), random() % taken.size()));
      ranges.give_back(range.key(), range.mapped());
      continue;
    }
    const size_t bytes = 1 + random() % 100;
    const size_t begin = ranges.take(bytes);
    for (const auto& [other, length] : taken) {
      overlaps += begin < other + length && other < begin + bytes ? 1 : 0;
    }
    taken[begin] = bytes;
  }
  BOOST_TEST(overlaps == 0U);
  BOOST_TEST(ranges.high_water() < 40U * 100);
  for (const auto& [begin, bytes] : taken) ranges.give_back(begin, bytes);
  BOOST_TEST(ranges.take(ranges.high_water()) == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
