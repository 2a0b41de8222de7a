#include "libgadget/physics/surroundings/surroundings.h"

#include "tests/particles/bodies.h"
#include "tests/physics/surroundings_kernels.h"
#include "tests/support.h"

namespace weft {
namespace {

constexpr size_t kGas = 3000;
constexpr size_t kCentres = 60;
constexpr double kBox = 50;

struct Found {
  float radius;
  SumNeighbourIds::Value neighbours;
  uint64_t centre_ids;
};

// Gas, and then stars that are the centres. By ID.
std::vector<Found> search(Context& context, const std::vector<Body>& bodies,
                          SurroundingsQuery query, float guess) {
  Device& device = context.device;
  Particles particles(device);
  add_bodies(particles, own_share(context.comm, {bodies.begin(), bodies.begin() + kGas}),
             ParticleType::gas);
  add_bodies(particles, own_share(context.comm, {bodies.begin() + kGas, bodies.end()}),
             ParticleType::star);
  Domain domain(context);
  move_into_domains(domain, particles);
  const auto by_type = particles.order_by_type();
  query.centres = by_type.of(ParticleType::star);
  Buffer<float> radius(device, std::vector(query.centres.size(), guess));
  query.radius = radius.view();
  const Universe universe{kBox, {}, {{.omega_matter = 1, .hubble_param = 1}, {}}, kGas, 1, false};
  const Step step{domain, {}, 0, 1, {}, particles.view(), {}, {}, 0, Output::none};
  const Surroundings around(context, universe, step, query);

  const auto sums = device.download(around.sum(SumNeighbourIds{step.particles.id}).view());
  const auto ids = around.share(gather(device, step.particles.id, query.centres).view());
  Buffer<uint64_t> centre_ids(device, std::vector<uint64_t>(particles.size()));
  around.for_each_neighbour(SumCentreIds{ids.view(), centre_ids.view()});

  std::vector<Found> own;
  for (const uint64_t sum : device.download(centre_ids.view())) own.push_back({0, {}, sum});
  const auto rows = device.download(by_type.rows.view());
  const auto radii = device.download(radius.view());
  for (size_t i = 0; i < sums.size(); ++i) {
    Found& centre = own[rows[rows.size() - sums.size() + i]];
    centre.radius = radii[i];
    centre.neighbours = sums[i];
  }
  return gather_by_id(context.comm, read_bodies(particles), own);
}

double distance(const Body& a, const Body& b) {
  return kBox * norm(offset_between(a.position, b.position));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(surroundings)

WEFT_DEVICE_TEST(pairs_equal_brute_force_from_both_sides) {
  const auto bodies = clustered_bodies(kGas + kCentres, 5);
  const auto found = search(context, bodies,
                            {.centres = {},
                             .radius = {},
                             .types = types_of(ParticleType::gas, ParticleType::star),
                             .counted = types_of(ParticleType::gas),
                             .wanted_count = 20},
                            1);
  std::vector<uint64_t> centre_ids(bodies.size());
  for (size_t centre = kGas; centre < bodies.size(); ++centre) {
    SumNeighbourIds::Value expected;
    int gas = 0;
    for (size_t other = 0; other < bodies.size(); ++other) {
      if (other == centre || distance(bodies[other], bodies[centre]) >= found[centre].radius)
        continue;
      expected = SumNeighbourIds::combine(expected, {1, static_cast<uint32_t>(other)});
      centre_ids[other] += centre;
      gas += other < kGas ? 1 : 0;
    }
    BOOST_TEST(found[centre].neighbours.count == expected.count);
    BOOST_TEST(found[centre].neighbours.ids == expected.ids);
    BOOST_TEST(std::abs(gas - 20) <= 4);
  }
  for (size_t i = 0; i < bodies.size(); ++i) BOOST_TEST(found[i].centre_ids == centre_ids[i]);
}

WEFT_DEVICE_TEST(any_guess_leads_to_the_wanted_weighted_count) {
  const auto bodies = clustered_bodies(kGas + kCentres, 6);
  const SmoothingKernel kernel = SmoothingKernel::named("quintic").value_or(SmoothingKernel());
  const TypeSet gas = types_of(ParticleType::gas);
  for (const float guess : {1e-4F, 1e3F}) {
    const auto found = search(context, bodies, {{}, {}, gas, gas, {}, 50, kernel}, guess);
    Worst worst;
    for (size_t centre = kGas; centre < bodies.size(); ++centre) {
      double count = 0;
      for (size_t other = 0; other < kGas; ++other) {
        const double q = distance(bodies[other], bodies[centre]) / found[centre].radius;
        count += 4 * std::numbers::pi / 3 * kernel.norm * kernel(static_cast<float>(q)).value;
      }
      if (found[centre].radius < 0.999 * kBox / 4) worst.add(count / 50 - 1);
    }
    BOOST_TEST(worst.value < 0.02);
  }
}

// Exactly 2^32 pairs, which a sum in 32 bits takes for none.
WEFT_DEVICE_TEST(a_search_gives_up_however_many_pairs_there_are) {
  if (context.comm.size() > 1) return;
  constexpr size_t kCount = size_t{1} << 16;
  std::vector<Body> clump = clustered_bodies(kCount, 7);
  for (Body& body : clump) body.position = {};
  Particles particles(context.device);
  add_bodies(particles, clump, ParticleType::gas);
  add_bodies(particles, clump, ParticleType::star);
  const Domain domain(context);
  const auto by_type = particles.order_by_type();
  Buffer<float> radius(context.device, std::vector(kCount, 1.0F));
  const Universe universe{kBox, {}, {{.omega_matter = 1, .hubble_param = 1}, {}}, kGas, 1, false};
  const Step step{domain, {}, 0, 1, {}, particles.view(), {}, {}, 0, Output::none};
  const Surroundings around(context, universe, step,
                            {.centres = by_type.of(ParticleType::star),
                             .radius = radius.view(),
                             .types = types_of(ParticleType::gas),
                             .counted = {},
                             .most_pairs = 1000});
  BOOST_TEST(around.gave_up());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
