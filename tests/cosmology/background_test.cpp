#include "libgadget/cosmology/background.h"

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "libgadget/cosmology/relics.h"
#include "tests/params/refusal.h"

namespace weft {
namespace {

using boost::test_tools::tolerance;

constexpr Units kUnits;

template <class Function>
double simpson(Function f, double begin, double end) {
  constexpr int kSteps = 20000;
  const double step = (end - begin) / kSteps;
  double sum = f(begin) + f(end);
  for (int i = 1; i < kSteps; ++i) sum += (i % 2 == 1 ? 4 : 2) * f(begin + i * step);
  return sum * step / 3;
}

double ratio_squared(const Cosmology& cosmology, double a) {
  return std::pow(Background(cosmology, kUnits).hubble(a) / kUnits.hubble(), 2);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(background)

BOOST_AUTO_TEST_CASE(einstein_de_sitter_is_exact_for_any_interval) {
  const Background universe({.omega_matter = 1, .hubble_param = 0.7, .radiation_on = false},
                            kUnits);
  const double h0 = kUnits.hubble();
  for (const double a : {1e-6, 0.01, 0.3, 2.0}) {
    BOOST_TEST(universe.hubble(a) == h0 * std::pow(a, -1.5), tolerance(1e-14));
    BOOST_TEST(universe.growth(a) == a, tolerance(1e-10));
    BOOST_TEST(universe.growth_rate(a) == 1, tolerance(1e-10));
    BOOST_TEST(universe.second_order_growth(a).ratio == -3.0 / 7, tolerance(1e-10));
    BOOST_TEST(universe.second_order_growth(a).rate == 2, tolerance(1e-10));
    for (const double length : {1e-14, 1e-7, 0.1, -0.1, 4.6}) {
      const double drift = -2 / (h0 * std::sqrt(a)) * std::expm1(-length / 2);
      const double kick = 2 * std::sqrt(a) / h0 * std::expm1(length / 2);
      BOOST_TEST(universe.drift_factor(std::log(a), length) == drift, tolerance(1e-13));
      BOOST_TEST(universe.kick_factor(std::log(a), length) == kick, tolerance(1e-13));
    }
  }
}

BOOST_AUTO_TEST_CASE(radiation_has_the_known_density) {
  Cosmology cosmology{.omega_matter = 0.3, .omega_lambda = 0.7, .hubble_param = 0.7};
  // Photons have Omega h^2 = 2.473e-5, and each of 3.04 neutrinos adds 22.71% of that.
  const double radiation = 2.473e-5 * (1 + 3.04 * 0.2271) / 0.49;
  BOOST_TEST(ratio_squared(cosmology, 1) - 1 == radiation, tolerance(1e-3));
  BOOST_TEST(ratio_squared(cosmology, 1e-4) == 0.3e12 + radiation * 1e16, tolerance(1e-3));
  cosmology.class_radiation = true;
  BOOST_TEST(ratio_squared(cosmology, 1) == 1, tolerance(1e-14));
}

// The fits of Bouchet et al. (1995).
BOOST_AUTO_TEST_CASE(second_order_growth_follows_the_known_fits) {
  const Background universe(
      {.omega_matter = 0.3, .omega_lambda = 0.7, .hubble_param = 0.7, .radiation_on = false},
      kUnits);
  BOOST_TEST(universe.second_order_growth(1).ratio == -3.0 / 7 * std::pow(0.3, -1.0 / 143),
             tolerance(1e-3));
  BOOST_TEST(universe.second_order_growth(1).rate == 2 * std::pow(0.3, 6.0 / 11), tolerance(1e-2));
}

BOOST_AUTO_TEST_CASE(massive_neutrinos_turn_from_radiation_into_smooth_matter) {
  const Cosmology massless{.omega_matter = 1, .hubble_param = 0.7, .class_radiation = true};
  Cosmology massive = massless;
  massive.neutrino_masses = {0.5, 1, 1.5};
  const double omega = omega_neutrino(massive);
  BOOST_TEST(omega * 0.49 == 3 / 93.14, tolerance(1e-3));
  BOOST_TEST(ratio_squared(massive, 1) == 1, tolerance(1e-14));
  BOOST_TEST(ratio_squared(massive, 1e-8) == ratio_squared(massless, 1e-8), tolerance(1e-5));

  const double a = 3 * neutrino_temperature_today(massive);
  const auto energy = [](double mass) {
    return simpson([&](double q) { return q * q * std::hypot(q, mass) / (std::exp(q) + 1); }, 0,
                   50);
  };
  BOOST_TEST(
      neutrino_density(massive, 1, a) / neutrino_density(massive, 0, a) == energy(3) / energy(0),
      tolerance(1e-7));
  // Bond, Efstathiou and Silk (1980).
  BOOST_TEST(Background(massive, kUnits).growth_rate(1) == (std::sqrt(25 - 24 * omega) - 1) / 4,
             tolerance(1e-3));
}

BOOST_AUTO_TEST_CASE(dark_energy_obeys_the_continuity_equation) {
  const Cosmology cosmology{.omega_matter = 0.3,
                            .omega_fluid = 0.6,
                            .w0 = -0.8,
                            .wa = 0.3,
                            .omega_ur = 1e-3,
                            .hubble_param = 0.7,
                            .radiation_on = false};
  const double log_density =
      simpson([](double a) { return 3 * (0.2 + 0.3 * (1 - a)) / a; }, 0.5, 1);
  BOOST_TEST(
      ratio_squared(cosmology, 0.5) == 0.6 * std::exp(log_density) + 0.1 * 4 + 0.3 * 8 + 1e-3 * 16,
      tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(factors_match_brute_force) {
  const Background universe(
      {.omega_matter = 0.3, .omega_fluid = 0.8, .w0 = -1.2, .wa = 0.5, .hubble_param = 0.7},
      kUnits);
  for (const double begin : {0.01, 0.78}) {
    const auto integral = [&](int power) {
      return simpson([&](double a) { return std::pow(a, -power) / universe.hubble(a); }, begin, 1);
    };
    const double log_a = std::log(begin);
    BOOST_TEST(universe.drift_factor(log_a, -log_a) == integral(3), tolerance(1e-10));
    BOOST_TEST(universe.kick_factor(log_a, -log_a) == integral(2), tolerance(1e-10));
  }
}

BOOST_AUTO_TEST_CASE(growth_with_curvature_and_lambda_matches_heaths_integral) {
  const Background universe(
      {.omega_matter = 0.3, .omega_lambda = 0.6, .hubble_param = 0.7, .radiation_on = false},
      kUnits);
  const auto heath = [&](double a) {
    const auto integrand = [&](double x) { return std::pow(x * universe.hubble(x), -3); };
    return universe.hubble(a) * simpson(integrand, 1e-12, a);
  };
  for (const double a : {0.01, 0.5, 1.0}) {
    BOOST_TEST(universe.growth(a) == heath(a) / heath(1), tolerance(1e-8));
    const double rate = std::log(heath(a * std::exp(1e-4)) / heath(a * std::exp(-1e-4))) / 2e-4;
    BOOST_TEST(universe.growth_rate(a) == rate, tolerance(1e-7));
  }
}

BOOST_AUTO_TEST_CASE(growth_with_radiation_follows_meszaros) {
  const Background universe(
      {.omega_matter = 1, .omega_ur = 1e-3, .hubble_param = 0.7, .radiation_on = false}, kUnits);
  BOOST_TEST(universe.growth(1e-3) == 2.5 / 1501, tolerance(1e-9));
  BOOST_TEST(universe.growth_rate(1e-3) == 0.6, tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(a_universe_that_bounces_or_turns_around_is_refused) {
  const Cosmology bouncing{.omega_matter = 0.1, .omega_lambda = 2, .hubble_param = 0.7};
  BOOST_TEST(refused_with("no expanding universe", [&] { Background(bouncing, kUnits); }));
  const Cosmology closed{.omega_matter = 2, .hubble_param = 0.7};
  BOOST_CHECK_NO_THROW(Background(closed, kUnits, 1.9));
  BOOST_TEST(refused_with("at a = 2.0", [&] { Background(closed, kUnits, 3); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
