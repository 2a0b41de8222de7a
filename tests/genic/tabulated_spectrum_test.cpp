#include "libgenic/tabulated_spectrum.h"

#include <boost/test/unit_test.hpp>

#include "tests/params/refusal.h"

namespace weft {
namespace {

using boost::test_tools::tolerance;

TabulatedSpectrum parse(std::string_view text) {
  return TabulatedSpectrum(TextTable(text, "pk.txt"));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tabulated_spectrum)

BOOST_AUTO_TEST_CASE(every_form_of_a_table_gives_the_same_power_law) {
  for (const std::string_view text : {
           "0.1 100\n1 1\n10 0.01\n",
           "# Matter power spectrum\n#  1:k (h/Mpc)  2:P (Mpc/h)^3\n 0.1 100\n\n 1 1\n 10 0.01\n\n",
           "\xEF\xBB\xBFk/h\tP\r\n0.10000E+00\t1e2\t7\r\n1\t1\t7\r\n10\t.01\t7",
           "k,P\n0.1, 100\n1, 1\n10, 0.01 # last",
           "# z P k/h\n9 100 0.1\n9 1 1\n9 0.01 10\n",
           "-1 2\n0 0\n1 -2\n",
       }) {
    BOOST_TEST_CONTEXT(text) {
      const TabulatedSpectrum spectrum = parse(text);
      for (const double k : {0.1, 0.37, 10.0})
        BOOST_TEST(spectrum(k) == 1 / (k * k), tolerance(1e-13));
    }
  }
}

BOOST_AUTO_TEST_CASE(bad_tables_are_refused_with_a_line_number) {
  const std::pair<const char*, const char*> cases[] = {
      {"# k P\n", "pk.txt: holds no rows"},
      {"1\n2\n3\n", "pk.txt:1: expected two columns"},
      {"1 1\n\n2 1\n", "pk.txt:3: the table ends here"},
      {"1 1\n2\n3 1\n", "pk.txt:2: expected 2 columns"},
      {"1 1\n2 1\n2 1\n", "pk.txt:3: k must be larger"},
      {"3 1\n2 1\n1 1\n", "pk.txt:2: k must be larger"},
      {"0 1\n2 1\n3 1\n", "pk.txt:1: k must be positive"},
      {"1 1\n2 -1\n3 1\n", "pk.txt:2: P(k) must not be negative"},
      {"1 1\n2 nan\n3 1\n", "pk.txt:2: expected a finite number"},
      {"1 1\nk P\n3 1\n", "pk.txt:2: expected a finite number"},
      {"0,1 1,5\n0,2 1,5\n0,3 1,5\n", "pk.txt:1: expected a finite number"},
      {"# k/h CDM\n1 1\n2 1\n3 1\n", "a table of transfer functions"},
      {"-1 1\n0 5000\n1 1\n", "pk.txt:2: too large for a log10"},
  };
  for (const auto& bad : cases) BOOST_TEST(refused_with(bad.second, [&] { parse(bad.first); }));
}

BOOST_AUTO_TEST_CASE(zero_and_constant_power_are_accepted) {
  const TabulatedSpectrum band = parse("1 0\n2 5\n3 5\n4 0\n5 0\n");
  BOOST_TEST(band(1.5) == 0);
  BOOST_TEST(band(2.5) == 5, tolerance(1e-14));
  BOOST_TEST(band(5) == 0);
  BOOST_TEST(parse("1 0\n2 0\n3 0\n")(2) == 0);
}

BOOST_AUTO_TEST_CASE(a_short_table_is_refused_with_both_ranges) {
  const TabulatedSpectrum spectrum = parse("1 1\n2 1\n3 1\n");
  BOOST_CHECK_NO_THROW(spectrum.wavenumbers().require_range({1, 3}, "it"));
  BOOST_TEST(refused_with("1 to 3 h/Mpc, but it needs 1 to 3.1", [&] {
    spectrum.wavenumbers().require_range({1, 3.1}, "it");
  }));
  BOOST_TEST(refused_with("needs 0.9 to 3", [&] {
    spectrum.wavenumbers().require_range({0.9, 3}, "it");
  }));
  BOOST_CHECK_THROW(spectrum(3.1), std::out_of_range);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
