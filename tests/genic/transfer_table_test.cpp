#include "libgenic/transfer_table.h"

#include <fmt/format.h>

#include <boost/test/unit_test.hpp>

#include "libgadget/cosmology/relics.h"
#include "tests/params/refusal.h"

namespace weft {
namespace {

using boost::test_tools::tolerance;
using enum Component;

constexpr Cosmology kMatterOnly{
    .omega_matter = 1, .omega_baryon = 0.25, .hubble_param = 0.7, .radiation_on = false};
constexpr double kA = 0.01;
// a H / c in 1/Mpc.
constexpr double kConformalHubble = 70 * 10 / 299792.458;

// Three rows that differ in k alone, which stands for {}.
TransferTable parse(const std::string& heading, const std::string& row,
                    const Cosmology& cosmology = kMatterOnly, double a = kA) {
  std::string text = heading + "\n";
  for (const double k : {0.001, 0.1, 10.0}) text += fmt::format(fmt::runtime(row), k) + "\n";
  return {TextTable(text, "tk.txt"), Background(cosmology, {}), a};
}

// CDM and baryons have the densities 5 and 1 and the velocities 4.8 and 2.4.
std::string class_row(const std::string& neutrino_densities = "",
                      const std::string& neutrino_velocities = "") {
  return fmt::format("{{}} -9 -1 -5 -9 {} -9 9 9 9 {} 9 9 9 {} 9 {} 9", neutrino_densities,
                     2 * 4.8 * kConformalHubble, -2.4 * kConformalHubble, neutrino_velocities);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(transfer_table)

BOOST_AUTO_TEST_CASE(every_layout_gives_each_species_its_own_columns) {
  const std::string camb_row = "{} 5 1 9 9 0 9 9 9 9 4.8 2.4 9";
  const std::pair<std::string, std::string> tables[] = {
      {"", class_row()},
      {"# 1:k (h/Mpc) 2:d_cdm 3:d_b, left over from another table", class_row()},
      {"", class_row("-7 -7 -7", "7 7 7")},
      {"", class_row("-7 -7 -7 -7", "7 7 7 7")},
      {"# some words\n# 1:k (h/Mpc)  2:t_b  3:d_cdm  4:d_m  5:h_prime  6:d_b\n#",
       fmt::format("{{}} {} -5 -9 {} -1", -2.4 * kConformalHubble, 9.6 * kConformalHubble)},
      {"# 1:k (h/Mpc)  2:d_b  3:d_cdm  4:t_b  5:t_cdm",
       fmt::format("{{}} -1 -5 {} {}", 2.4 * kConformalHubble, 4.8 * kConformalHubble)},
      {"", camb_row},
      {"# k/h CDM baryon photon nu mass_nu total no_nu total_de Weyl v_CDM v_b v_b-v_c", camb_row},
      {"v_b,baryon,k/h,CDM,v_CDM", "2.4,1,{},5,4.8"},
  };
  for (const auto& [heading, row] : tables) {
    BOOST_TEST_INFO_SCOPE(heading << "\n" << row);
    const TransferTable table = parse(heading, row);
    BOOST_TEST(table.density(cdm)(0.3) == 1.25, tolerance(1e-12));
    BOOST_TEST(table.density(baryons)(0.3) == 0.25, tolerance(1e-12));
    BOOST_TEST(table.density(cold)(0.3) == 1, tolerance(1e-12));
    BOOST_TEST(table.velocity(cdm)(0.3) == 1.2, tolerance(1e-6));
    BOOST_TEST(table.velocity(baryons)(0.3) == 0.6, tolerance(1e-6));
  }
}

BOOST_AUTO_TEST_CASE(all_massive_neutrinos_count_by_their_density) {
  Cosmology cosmology = kMatterOnly;
  cosmology.radiation_on = true;
  cosmology.neutrino_masses = {1, 1, 2};
  const double light = neutrino_density(cosmology, 1, kA);
  const double heavy = neutrino_density(cosmology, 2, kA);
  const double over_cdm = (2 * light * 0.5 + heavy * 3) / (2 * light + heavy) / 5;
  for (const std::string& row : {class_row("-0.5 -0.5 -3", "0 0 0"), class_row("-0.5 -3", "0 0")}) {
    const TransferTable table = parse("", row, cosmology);
    BOOST_TEST(table.density(neutrinos)(1) / table.density(cdm)(1) == over_cdm, tolerance(1e-12));
    BOOST_TEST(table.velocity(neutrinos)(1) == table.velocity(cdm)(1), tolerance(1e-12));
  }
  BOOST_TEST(parse("", class_row("0", "0"), cosmology).density(neutrinos)(1) == 0);
  BOOST_TEST(refused_with("no column d_ncdm[0]", [&] { parse("", class_row(), cosmology); }));
  cosmology.neutrino_masses = {1, 2, 3};
  BOOST_TEST(refused_with("2 kinds", [&] { parse("", class_row("-1 -1", "0 0"), cosmology); }));
}

BOOST_AUTO_TEST_CASE(tables_without_velocities_still_give_densities) {
  for (const TransferTable& table :
       {parse("", "{} 5 1 9 9 0 9"), parse("# 1:k (h/Mpc) 2:-T_cdm/k2 3:-T_b/k2", "{} 5 1"),
        parse("# 1:k (h/Mpc) 2:d_b 3:d_cdm 4:t_b", "{} -1 -5 0")}) {
    BOOST_TEST(table.density(baryons)(1) == 0.25, tolerance(1e-12));
    BOOST_TEST(refused_with("set ScaleDepVelocity = 0", [&] { table.velocity(cdm); }));
  }
  BOOST_TEST(parse("", "{} 0 0 0 0 0 0").density(cdm)(1) == 0);
}

BOOST_AUTO_TEST_CASE(unusable_tables_are_refused_with_the_cause) {
  BOOST_TEST(refused_with("tk.txt:2: no heading names these 3", [] { parse("", "{} 1 1"); }));
  BOOST_TEST(refused_with("no column d_b", [] { parse("# k d_cdm d_g", "{} -1 -1"); }));
  BOOST_TEST(refused_with("in 1/Mpc", [] { parse("# k [1/Mpc] CDM baryon", "{} 1 1"); }));
  BOOST_TEST(refused_with("is not for Redshift = 9 ",
                          [] { parse("", class_row(), kMatterOnly, 0.1).velocity(cdm); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
