#include <fmt/format.h>

#include "libgadget/core/error.h"
#include "libgadget/physics/sph/smoothing_kernel.h"
#include "tests/physics/sph_sums.h"
#include "tests/support.h"

namespace weft {
namespace {

using std::numbers::pi;

// Nearly all dark energy, so that H is the same at any time.
constexpr Cosmology kDeSitter{
    .omega_matter = 1e-12, .omega_lambda = 1, .hubble_param = 0.7, .radiation_on = false};

// Masses, energies and velocities differ from one particle to the next.
template <class Place>
std::vector<Parcel> stirred_gas(size_t count, Place place) {
  Draws draws(11);
  std::vector<Parcel> gas;
  for (size_t i = 0; i < count; ++i) {
    const Position position = place(draws, i);
    const Vec3f momentum = vec_cast<float>(draws.direction());
    const auto mass = static_cast<float>((0.5 + draws.uniform()) / static_cast<double>(count));
    gas.push_back(
        {{position, momentum, mass, i}, static_cast<float>(std::pow(30, draws.uniform() - 0.5))});
  }
  return gas;
}

// The clump lies on the box's corner.
std::vector<Parcel> clumpy_gas(size_t count) {
  return stirred_gas(count, [](Draws& draws, size_t i) {
    return i % 3 == 0 ? draws.anywhere() : draws.in_clump({}, 0.3);
  });
}

struct Summed {
  std::vector<GasState> gas;
  size_t most_pairs = 0;
};

// Radii that the quarter of the box holds back are the only ones that may miss their neighbours.
Summed check_sums(Context& context, const std::vector<Parcel>& parcels, GasPlan plan,
                  PaperScheme scheme, double eta = 1) {
  plan.overrides = {fmt::format("DensityKernelType={}", scheme.kernel.name),
                    fmt::format("DensityIndependentSphOn={:d}", scheme.pressure_entropy),
                    fmt::format("ArtCondConst={}", scheme.conduction),
                    fmt::format("DensityResolutionEta={}", eta), "MaxNumNgbDeviation=0.01"};
  GasRun run(context, parcels, plan);
  const double a = scheme.a = plan.cosmology ? plan.start : 1;
  scheme.hubble = run.universe().hubble(a);
  scheme.box = plan.box;
  Summed summed{run.gas()};
  const double wanted = 4 * pi / 3 * std::pow(scheme.kernel.support * eta, 3);
  const double tolerance = 0.01 + 1e-5 * wanted;
  scheme.least_neighbours = wanted - tolerance;
  const PaperSums sums(summed.gas, scheme);

  Worst neighbours, density, energy, initial_energy, acceleration, heating;  // NOLINT(*-isolate-*)
  Vec3d net_force{};
  double all_forces = 0;
  for (size_t i = 0; i < parcels.size(); ++i) {
    const GasState& own = summed.gas[i];
    const PaperSums::Sum& sum = sums[i];
    const double excess = sum.neighbours - wanted;
    neighbours.add(own.radius < plan.box / 4 ? excess : std::max(excess, 0.0));
    density.add(own.density / (a * a * a * sum.density) - 1);
    energy.add(own.energy / sum.energy - 1);
    initial_energy.add(own.energy / parcels[i].energy - 1);
    const Vec3d physical = vec_cast<double>(own.rates.acceleration) * (1 / (a * a * a));
    acceleration.add(norm(physical - sum.acceleration) / (sum.acceleration_scale + 1e-30));
    const double rate = own.rates.heating / (a * a * own.entropy) /
                        std::pow(own.entropy + own.rates.floor, 2.0 / 3);
    heating.add((rate - sum.heating) / (sum.heating_scale + 1e-30));
    net_force += physical * static_cast<double>(own.body.mass);
    all_forces += norm(physical) * own.body.mass;
    summed.most_pairs = std::max(summed.most_pairs, sum.pairs);
  }
  BOOST_TEST_MESSAGE(fmt::format("density {:.1e}, acceleration {:.1e}, heating {:.1e}",
                                 density.value, acceleration.value, heating.value));
  BOOST_TEST_INFO_SCOPE(scheme.kernel.name << ", pressure-entropy " << scheme.pressure_entropy);
  BOOST_TEST(neighbours.value < tolerance);
  BOOST_TEST(density.value < 1e-5);
  BOOST_TEST(energy.value < 3e-5);
  BOOST_TEST(initial_energy.value < 1e-5);
  BOOST_TEST(acceleration.value < 1e-4);
  BOOST_TEST(heating.value < 1e-3);
  BOOST_TEST(norm(net_force) < 1e-6 * all_forces);
  return summed;
}

BOOST_AUTO_TEST_SUITE(sph_forces)

BOOST_AUTO_TEST_CASE(kernels_have_unit_integral_and_their_slope) {
  constexpr int kPoints = 2000;
  for (const PaperKernel& paper : kPaperKernels) {
    const SmoothingKernel kernel = SmoothingKernel::named(paper.name).value();
    double integral = 0;
    Worst value;
    Worst slope;
    for (int i = 0; i < kPoints * 5 / 4; ++i) {
      const double q = (i + 0.5) / kPoints;
      const auto shape = kernel(static_cast<float>(q));
      integral += 4 * pi * q * q * kernel.norm * shape.value / kPoints;
      value.add(kernel.norm * shape.value - paper(q, 1));
      slope.add(kernel.norm * shape.slope - paper.by_r(q, 1));
    }
    BOOST_TEST_INFO_SCOPE(paper.name);
    BOOST_TEST(std::abs(integral - 1) < 1e-6);
    BOOST_TEST(value.value < 1e-5);
    BOOST_TEST(slope.value < 1e-4);
  }
}

WEFT_DEVICE_TEST(each_scheme_and_kernel_equals_the_sum_over_all_pairs) {
  const auto gas = clumpy_gas(1500);
  for (const PaperKernel& kernel : kPaperKernels) {
    for (const bool pressure_entropy : {false, true}) {
      check_sums(context, gas, {}, {kernel, pressure_entropy});
    }
  }
}

WEFT_DEVICE_TEST(conduction_equals_the_sum_over_all_pairs) {
  for (const bool pressure_entropy : {false, true}) {
    check_sums(context, clumpy_gas(1000), {},
               {.pressure_entropy = pressure_entropy, .conduction = 1});
  }
}

// The Hubble flow across a kernel is about as fast as the peculiar one.
WEFT_DEVICE_TEST(one_physical_flow_has_one_viscosity_at_any_scale_factor) {
  std::vector<Summed> runs;
  for (const double a : {1.0, 0.1}) {
    auto gas = clumpy_gas(1000);
    for (Parcel& parcel : gas) parcel.body.momentum = parcel.body.momentum * static_cast<float>(a);
    runs.push_back(check_sums(context, gas,
                              {.start = a, .end = a, .cosmology = kDeSitter, .box = 60 / a}, {}));
  }
  Worst difference;
  for (size_t i = 0; i < runs[0].gas.size(); ++i) {
    const Vec3f late = runs[0].gas[i].rates.acceleration;
    difference.add(norm(runs[1].gas[i].rates.acceleration * 1000.0F - late) / (norm(late) + 1));
  }
  BOOST_TEST(difference.value < 1e-3);
}

// On several ranks the clump is split. One particle's pairs alone overflow a GPU's list of sources.
WEFT_DEVICE_TEST(huge_kernels_reach_a_dense_clump) {
  const auto gas = stirred_gas(2600, [](Draws& draws, size_t i) {
    return draws.in_clump(to_position({0.5, 0.5, 0.5}, 1), i % 65 == 0 ? 0.3 : 0.002);
  });
  for (const bool pressure_entropy : {false, true}) {
    BOOST_TEST(check_sums(context, gas, {}, {.pressure_entropy = pressure_entropy}).most_pairs >
               2500U);
  }
}

WEFT_DEVICE_TEST(every_particle_may_have_a_thousand_neighbours) {
  const auto gas =
      stirred_gas(1300, [](Draws& draws, size_t /*i*/) { return draws.in_clump({}, 0.02); });
  BOOST_TEST(check_sums(context, gas, {}, {.pressure_entropy = false}, 2.1).most_pairs == 1300U);
}

WEFT_DEVICE_TEST(a_tiny_clump_is_exact_at_the_origin_and_the_far_corner) {
  for (const double corner : {1e-7, 1 - 1e-7}) {
    const auto gas = stirred_gas(400, [&](Draws& draws, size_t /*i*/) {
      const double radius = 5e-8 * std::cbrt(draws.uniform());
      return to_position(Vec3d{corner, corner, corner} + draws.direction() * radius, 1);
    });
    check_sums(context, gas, {.box = 25000}, {});
  }
}

WEFT_DEVICE_TEST(the_first_radius_does_not_matter) {
  for (const float radius : {1e-30F, 1.0F, INFINITY, NAN}) {
    auto gas = clumpy_gas(600);
    for (size_t i = 0; i < gas.size(); i += 2) gas[i].radius = radius;
    check_sums(context, gas, {}, {.pressure_entropy = false});
  }
}

// On several ranks, some have no gas.
WEFT_DEVICE_TEST(too_few_particles_stop_at_a_quarter_of_the_box) {
  const auto gas =
      stirred_gas(2, [](Draws& draws, size_t /*i*/) { return draws.in_clump({}, 0.1); });
  for (const GasState& own : check_sums(context, gas, {}, {}).gas) BOOST_TEST(own.radius == 0.25F);
}

WEFT_DEVICE_TEST(gas_may_share_one_point_with_gas_and_dark_matter) {
  auto gas = gas_lattice(8, 1);
  GasPlan plan{.overrides = {"GravityOn=1", "ArtBulkViscConst=0"}, .end = 1e-9};
  for (size_t i = 0; i < 200; ++i) {
    gas[i].body.position = gas.back().body.position;
    plan.dark_matter.push_back(gas[2 * i].body);
    plan.dark_matter.back().id = gas.size() + i;
  }
  plan.box = 25000;
  GasRun run(context, gas, plan);
  run.evolve();
  const auto after = run.gas();
  Worst change;
  for (const GasState& own : after) change.add(own.energy - 1 + 0 * norm(own.body.momentum));
  BOOST_TEST(change.value < 1e-3);
  BOOST_TEST(after[0].radius > 0);
  BOOST_TEST(after[0].radius < 1e-8 * plan.box);
}

WEFT_DEVICE_TEST(an_unusable_energy_is_refused_with_its_id) {
  for (const float energy : {-1.0F, INFINITY, NAN}) {
    auto gas = gas_lattice(4, 1);
    gas[37].energy = energy;
    BOOST_CHECK_EXCEPTION(GasRun(context, gas, {}), InputError, [](const InputError& error) {
      return std::string(error.what()).find("ID 37 ") != std::string::npos;
    });
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
