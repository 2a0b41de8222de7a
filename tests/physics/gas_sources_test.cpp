#include "libgadget/physics/sph/gas_sources.h"

#include <set>

#include "libgadget/physics/sph/gas_columns.h"
#include "tests/particles/bodies.h"
#include "tests/support.h"

namespace weft {

BOOST_AUTO_TEST_SUITE(gas_sources)

WEFT_DEVICE_TEST(few_active_get_all_their_neighbours_and_little_else) {
  Device& device = context.device;
  // A GPU leaves none out of fewer.
  const auto bodies = clustered_bodies(device.is_gpu() ? 410'000 : 20'000, 3);
  const auto radius_of = [](uint64_t id) { return id % 997 == 0 ? 0.2F : 0.004F * (1 + id % 5); };
  const auto is_active = [](uint64_t id) { return id % 6 == 1 && id < 600; };
  const Universe universe{1, {},   {{.omega_matter = 1, .hubble_param = 1}, {}}, bodies.size(),
                          1, false};
  Particles particles(device);
  GasColumns columns(particles, universe);
  add_bodies(particles, own_share(context.comm, bodies), ParticleType::gas);
  Domain domain(context);
  particles.sort();
  domain.rebalance(particles.view(), {});
  domain.exchange(particles);
  particles.sort();
  columns.find_rows();
  const Step step{domain, {0, 1}, kTicksPerLongStep / 2, 1, {}, particles.view(), {},
                  {},     0,      Output::none};
  const GasView gas = columns.view(step.long_step, step.tick, true);

  std::vector<Smoothing> smoothing;
  std::vector<GasClock> clocks;
  std::vector<uint32_t> active;
  for (const Body& body : read_bodies(particles)) {
    if (is_active(body.id)) active.push_back(clocks.size());
    smoothing.push_back({radius_of(body.id), radius_of(body.id), 1, 1, 0, 0, 0, 0});
    clocks.push_back({0, 0, is_active(body.id) ? gas.now : kGasTicksPerLongStep, 1});
  }
  upload(device, gas.smoothing, smoothing);
  upload(device, gas.clock, clocks);
  const Buffer<uint32_t> active_slots(device, active);
  GasBlocks blocks(device, universe.box);
  const GasSources sources(context, universe, step, gas, active_slots.view(), blocks,
                           {0, 0.25F, 1});

  const auto own_ids = gather(device, step.particles.id, sources.slots());
  Buffer<uint64_t> ghost_ids(device, sources.size() - own_ids.size());
  if (const auto& ghosts = sources.ghosts()) {
    ghosts->import(RecordLayout::of(own_ids.view()), RecordLayout::of(ghost_ids.view()));
  }
  std::set<uint64_t> brought;
  for (const uint64_t id : device.download(own_ids.view())) brought.insert(id);
  for (const uint64_t id : device.download(ghost_ids.view())) brought.insert(id);

  const auto own = read_bodies(particles);
  std::set<uint64_t> needed;
  for (const uint32_t slot : active) {
    for (const Body& other : bodies) {
      const double reach = std::max(radius_of(own[slot].id), radius_of(other.id));
      if (norm(offset_between(other.position, own[slot].position)) < reach) needed.insert(other.id);
    }
  }
  BOOST_TEST(std::ranges::includes(brought, needed));
  BOOST_TEST(context.comm.sum<uint64_t>(needed.size()) > 1000);
  BOOST_TEST(context.comm.sum<uint64_t>(own_ids.size()) < bodies.size() / 4);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
