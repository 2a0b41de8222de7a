#include <algorithm>
#include <numbers>

#include "tests/physics/sph_run.h"
#include "tests/support.h"

namespace weft {
namespace {

using std::numbers::pi;

// The smallest lattice on which the default kernel fits into a quarter of the box.
constexpr int kSide = 14;

Vec3d from_middle(const Body& body) {
  return offset_between(body.position, to_position({0.5, 0.5, 0.5}, 1));
}

double kinetic_energy(const std::vector<GasState>& gas) {
  double sum = 0;
  for (const GasState& own : gas)
    sum += 0.5 * own.body.mass * dot(own.body.momentum, own.body.momentum);
  return sum;
}

double total_energy(const std::vector<GasState>& gas) {
  double sum = kinetic_energy(gas);
  for (const GasState& own : gas) sum += own.body.mass * own.energy;
  return sum;
}

std::vector<GasState> evolved(Context& context, const std::vector<Parcel>& gas,
                              const GasPlan& plan) {
  GasRun run(context, gas, plan);
  run.evolve();
  return run.gas();
}

// Unit energy in the eight middle particles, a billion times as hot as the rest.
std::vector<Parcel> blast() {
  auto gas = gas_lattice(16, 5e-7F);
  for (Parcel& parcel : gas) {
    if (norm(from_middle(parcel.body)) < 1.0 / 16) parcel.energy = 1 / (8 * parcel.body.mass);
  }
  return gas;
}

// A standing wave of sound, which moves at 1.
std::vector<Parcel> sound_wave(double amplitude) {
  auto gas = gas_lattice(kSide, 0.9F);
  for (Parcel& parcel : gas) {
    parcel.body.momentum.x =
        static_cast<float>(amplitude * std::sin(2 * pi * from_middle(parcel.body).x));
  }
  return gas;
}

BOOST_AUTO_TEST_SUITE(sph_steps)

WEFT_DEVICE_TEST(a_blast_keeps_its_energy_only_with_the_limiter) {
  const auto error = [&](const char* setting) {
    const auto gas = evolved(context, blast(), {.overrides = {setting}, .end = 0.02});
    BOOST_TEST(kinetic_energy(gas) > 0.1);
    return std::abs(total_energy(gas) - 1);
  };
  BOOST_TEST(error("DensityIndependentSphOn=1") < 0.01);
  BOOST_TEST(error("DensityIndependentSphOn=0") < 0.01);
  BOOST_TEST(error("TimeDependentViscosityOn=1") < 0.01);
  BOOST_TEST(error("TimestepLimiterOn=0") > 0.05);
}

WEFT_DEVICE_TEST(mixed_steps_do_not_depend_on_the_order_of_the_particles) {
  auto gas = blast();
  Draws draws(3);
  for (Parcel& parcel : gas) parcel.body.position = draws.in_clump(parcel.body.position, 0.01);
  const GasPlan plan{.overrides = {"MaxNumNgbDeviation=0.001"}, .end = 0.005};
  const auto forwards = evolved(context, gas, plan);
  std::ranges::reverse(gas);
  const auto backwards = evolved(context, gas, plan);
  Worst difference;
  for (size_t i = 0; i < gas.size(); ++i) {
    difference.add(norm(forwards[i].body.momentum - backwards[i].body.momentum));
    difference.add((forwards[i].energy - backwards[i].energy) / (forwards[i].energy + 1));
  }
  BOOST_TEST(difference.value < 1e-3);
}

// The gas also crosses the box, so each slot is sorted many times and changes ranks.
WEFT_DEVICE_TEST(expanding_gas_cools_as_the_square_of_the_scale_factor) {
  auto gas = gas_lattice(kSide, 1e-7F);
  for (Parcel& parcel : gas) parcel.body.momentum = {0.01F, 0.02F, 0};
  GasPlan plan{.overrides = {"MaxSizeTimestep=0.3"},
               .start = 0.1,
               .cosmology = Cosmology{.omega_matter = 1, .hubble_param = 0.7}};
  Worst error;
  for (const GasState& own : evolved(context, gas, plan)) error.add(own.energy / 1e-9 - 1);
  BOOST_TEST(error.value < 1e-3);

  plan.overrides.insert(plan.overrides.end(), {"HydroOn=0", "DensityIndependentSphOn=0"});
  for (Parcel& parcel : gas) parcel.energy = static_cast<float>(1 + parcel.body.id);
  Worst mixed_up;
  for (const GasState& own : evolved(context, gas, plan))
    mixed_up.add(100 * own.energy - static_cast<double>(1 + own.body.id));
  BOOST_TEST(mixed_up.value < 0.5);
}

WEFT_DEVICE_TEST(approaching_streams_take_shorter_steps_than_receding_ones) {
  const auto moments = [&](float speed) {
    auto gas = gas_lattice(2 * kSide, 1e-4F);
    std::erase_if(gas, [](const Parcel& parcel) { return norm(from_middle(parcel.body)) > 0.15; });
    for (size_t i = 0; i < gas.size(); ++i) {
      gas[i].body.id = i;
      gas[i].body.momentum.x = from_middle(gas[i].body).x > 0 ? speed : -speed;
    }
    return GasRun(context, gas, {.end = 0.02}).evolve();
  };
  BOOST_TEST(moments(0) == 1U);
  BOOST_TEST(moments(-1) >= 2 * moments(1));
}

WEFT_DEVICE_TEST(a_force_that_no_step_can_follow_names_its_particle) {
  for (const float speed : {1e15F, NAN}) {
    auto gas = gas_lattice(8, 1);
    gas.back().body.momentum.x = speed;
    BOOST_CHECK_EXCEPTION(
        GasRun(context, gas, {}).evolve(), std::runtime_error, [](const std::runtime_error& error) {
          return std::string(error.what()).find("gas particle 511 ") != std::string::npos;
        });
  }
}

BOOST_AUTO_TEST_CASE(predicted_entropy_stays_positive_both_ways_in_time) {
  for (const float floor : {0.0F, 1e6F}) {
    for (const float heating : {1e-6F, 1.0F, 1e20F, -1e20F}) {
      GasRates rates{};
      rates.floor = floor;
      rates.heating = heating;
      for (const float tau : {-1e3F, -1.0F, 1.0F, 1e3F}) {
        const float entropy = rates.heated(1, tau);
        BOOST_TEST((entropy > 0 && std::isfinite(entropy)));
        BOOST_TEST((heating * tau > 0 ? entropy >= 1 : entropy <= 1));
      }
    }
  }
}

// After one period, the wave's energy is kinetic again.
WEFT_DEVICE_TEST(time_dependent_viscosity_spares_sound_and_rises_in_shocks) {
  const auto after = [&](const char* setting, double amplitude, double end) {
    return evolved(context, sound_wave(amplitude),
                   {.overrides = {setting, "MaxSizeTimestep=0.25"}, .end = end});
  };
  const auto strongest = [](const std::vector<GasState>& gas) {
    return std::ranges::max(gas, {}, &GasState::viscosity).viscosity;
  };
  const auto smooth = after("TimeDependentViscosityOn=1", 0.01, 3);
  BOOST_TEST(strongest(smooth) < 0.2);
  BOOST_TEST(strongest(after("TimeDependentViscosityOn=1", 3, 0.1)) > 1.5);
  BOOST_TEST(kinetic_energy(smooth) > kinetic_energy(after("TimeDependentViscosityOn=0", 0.01, 3)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
