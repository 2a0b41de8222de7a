#include "libgadget/mesh/wave_table.h"

#include <cmath>

#include "tests/support.h"

namespace weft {
namespace {

// Steeper than any spectrum's factor, with wiggles far finer than the acoustic ones.
double wiggly(double n2) { return (2 + std::sin(10 * std::log(n2))) / (n2 * n2); }

BOOST_AUTO_TEST_SUITE(wave_tables)

BOOST_AUTO_TEST_CASE(a_table_follows_a_function_to_its_very_end) {
  const KernelScope scope;
  for (const int band : {0, 1, 52, 53, 255, 256, 4095, 8191, 8192}) {
    BOOST_TEST_INFO_SCOPE("band " << band);
    const int largest = 3 * band * band;
    const std::vector<float> values = WaveTable::tabulate(
        [&](double n2) { return n2 <= largest ? wiggly(n2) : std::nan(""); }, largest);
    const auto table = [&](int n2) {
      return WaveTable::look_up({values.data(), values.size()}, n2);
    };
    BOOST_TEST(table(0) == 0);
    BOOST_TEST(table(2 * largest + 1) == 0);
    int wrong = 0;
    for (int n2 = largest; n2 > 0; n2 -= 1 + n2 / 70001) {
      const bool is_right = n2 < 8192 ? table(n2) == static_cast<float>(wiggly(n2))
                                      : std::abs(table(n2) / wiggly(n2) - 1) < 1e-6;
      wrong += is_right ? 0 : 1;
    }
    BOOST_TEST(wrong == 0);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
