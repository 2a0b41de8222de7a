#include "libgadget/cosmology/parameters.h"

#include <boost/test/unit_test.hpp>

#include "tests/params/refusal.h"

namespace weft {
namespace {

constexpr Cosmology kUnusual{0.3, 0.05, 0, 0.65, -0.9, 0.1, 1e-5, 0.7, 2.5, false, true};

Cosmology resolve(std::string_view text, const StoredCosmology& header) {
  Params params = Params::from_text({cosmology_parameters()}, text);
  return resolve_cosmology(params, header);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(cosmology_values)

BOOST_AUTO_TEST_CASE(the_header_beats_defaults_and_is_recorded) {
  Params params = Params::from_text({cosmology_parameters()}, "HubbleParam -1");
  BOOST_CHECK(resolve_cosmology(params, to_stored(kUnusual)) == kUnusual);
  BOOST_CHECK(resolve(params.resolved_text(), {}) == kUnusual);
}

BOOST_AUTO_TEST_CASE(parameters_fill_what_the_header_lacks) {
  StoredCosmology header;
  header.omega_matter = 0.3F;
  const Cosmology cosmology = resolve("Omega0 0.3\nOmegaLambda 0.7\nHubbleParam 0.6", header);
  BOOST_CHECK(
      (cosmology == Cosmology{.omega_matter = 0.3F, .omega_lambda = 0.7, .hubble_param = 0.6}));
  BOOST_TEST(refused_with("HubbleParam: required", [&] { resolve("OmegaLambda 0.7", header); }));
}

BOOST_AUTO_TEST_CASE(every_disagreement_is_refused_by_name) {
  for (const ParamSpec& spec : cosmology_parameters()) {
    const std::string name(spec.name);
    const std::string line = name + (name == "CLASS_Radiation" ? " 0" : " 1");
    BOOST_TEST(refused_with(":1: " + name + ": is ", [&] { resolve(line, to_stored(kUnusual)); }));
  }
}

BOOST_AUTO_TEST_CASE(inconsistent_densities_are_refused) {
  const std::string flat = "Omega0 0.3\nOmegaLambda 0.7\nHubbleParam 0.7\n";
  BOOST_TEST(refused_with(":4: OmegaBaryon", [&] { resolve(flat + "OmegaBaryon 0.4", {}); }));
  BOOST_TEST(refused_with(":4: Omega_fld", [&] { resolve(flat + "Omega_fld 0.7", {}); }));
  BOOST_TEST(refused_with(":4: MNum", [&] { resolve(flat + "MNum 15", {}); }));
  BOOST_TEST(refused_with(":5: RadiationOn", [&] { resolve(flat + "MNum 1\nRadiationOn 0", {}); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
