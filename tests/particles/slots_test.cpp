#include <algorithm>
#include <map>

#include "libgadget/particles/hilbert.h"
#include "tests/particles/signed_particles.h"
#include "tests/support.h"

namespace weft {
namespace {

struct Life {
  Body body;
  ParticleType type;

  bool operator==(const Life&) const = default;
};
using Census = std::map<uint64_t, Life>;  // by ID

Census take_census(Particles& particles) {
  const auto bodies = read_bodies(particles);
  const auto tags = particles.device().download(particles.view().tag);
  Census census;
  for (size_t row = 0; row < bodies.size(); ++row) {
    if (!tags[row].removed) census[bodies[row].id] = {bodies[row], tags[row].type};
  }
  return census;
}

// Draws fates for the live particles, has a kernel meet them, and applies them to `expected` too.
void change_at_random(SignedParticles& particles, Draws& draws, Census& expected) {
  Device& device = particles.device();
  const auto ids = device.download(particles.view().id);
  const auto tags = device.download(particles.view().tag);
  std::vector<Fate> fates(ids.size());
  size_t removals = 0;
  for (size_t row = 0; row < ids.size(); ++row) {
    if (tags[row].removed || draws.uniform() < 0.6) continue;
    const bool may_spawn = tags[row].generation + 2 <= kMaxGenerations;
    const Fate fate = fates[row] = {static_cast<Deed>(1 + draws.word() % (may_spawn ? 5 : 2)),
                                    static_cast<ParticleType>(draws.word() % kTypeCount)};
    Life& life = expected[ids[row]];
    const int children = fate.deed == Deed::spawn_twice ? 2 : fate.deed >= Deed::spawn ? 1 : 0;
    for (uint64_t born = 1; born <= static_cast<uint64_t>(children); ++born) {
      Life child{life.body, fate.type};
      child.body.id += uint64_t{1} << (49 + tags[row].generation + born);
      child.body.mass /= 4;
      life.body.mass -= child.body.mass;
      expected[child.body.id] = child;
    }
    if (fate.deed == Deed::spawn || fate.deed == Deed::spawn_twice) continue;
    ++removals;
    life.type = fate.type;
    if (fate.deed == Deed::remove) expected.erase(ids[row]);
  }

  const Buffer<Fate> on_device(device, fates);
  particles.open_queues(2 * ids.size());
  device.for_each(fates.size(), MeetFates{particles.view(), on_device.view()});
  const auto changes = particles.close_queues();
  particles.sign(changes.born);
  BOOST_TEST(changes.removed.size() == removals);
  const auto parents = device.download(changes.parents.view());
  const auto new_ids = device.download(particles.view().id);
  size_t strangers = 0;
  for (size_t i = 0; i < parents.size(); ++i) {
    strangers += (ids.at(parents[i]) ^ new_ids.at(changes.born[i])) << kMaxGenerations == 0 ? 0 : 1;
  }
  BOOST_TEST(strangers == 0U);
}

void check_order_by_type(Particles& particles, const Census& expected) {
  TypeCounts counts{};
  for (const auto& [id, life] : expected) ++counts[static_cast<int>(life.type)];
  const auto by_type = particles.order_by_type();
  BOOST_TEST((by_type.counts == counts));
  BOOST_TEST((particles.count_types() == counts));
  const auto bodies = read_bodies(particles);
  const auto rows = particles.device().download(by_type.rows.view());
  BOOST_TEST(std::ranges::is_sorted(rows, {}, [&](uint32_t row) {
    // The type takes the room of the finest level.
    return std::pair(expected.at(bodies[row].id).type, hilbert_key(bodies[row].position) >> 3);
  }));
}

void fill(SignedParticles& particles, size_t count, uint64_t seed) {
  auto bodies = clustered_bodies(count, seed);
  for (Body& body : bodies) body.momentum = {body.mass, static_cast<float>(++body.id), -1};
  add_bodies(particles, bodies, ParticleType::gas);
  particles.sign(particles.view().active);
}

BOOST_AUTO_TEST_SUITE(slots)

WEFT_DEVICE_TEST(links_survive_random_births_and_removals) {
  for (const size_t count : {0, 1, 7, 5003}) {
    const uint64_t seed = count + context.comm.rank();
    Draws draws(seed);
    SignedParticles particles(context.device);
    fill(particles, count, seed);
    Census expected = take_census(particles);
    for (int round = 0; round < 6; ++round) {
      BOOST_TEST_INFO_SCOPE("seed " << seed << ", round " << round);
      change_at_random(particles, draws, expected);
      check_order_by_type(particles, expected);
      if (round % 3 == 1) continue;  // so that garbage outlives a round
      const Position shift = draws.anywhere();
      particles.sort(shift);
      BOOST_TEST(particles.size() == expected.size());
      BOOST_TEST((take_census(particles) == expected));
      BOOST_TEST(particles.slots_follow_owners());
      BOOST_TEST(std::ranges::is_sorted(read_bodies(particles), {}, [&](const Body& body) {
        return hilbert_key(body.position + shift);
      }));
    }
  }
}

WEFT_DEVICE_TEST(a_child_that_spawns_gives_a_new_id) {
  SignedParticles particles(context.device);
  fill(particles, 1, 0);
  for (int round = 0; round < 3; ++round) {
    const Buffer<Fate> fates(context.device,
                             std::vector<Fate>(particles.size(), {Deed::spawn, ParticleType::gas}));
    particles.open_queues(fates.size());
    context.device.for_each(fates.size(), MeetFates{particles.view(), fates.view()});
    particles.close_queues();
  }
  BOOST_TEST(take_census(particles).size() == 8U);
}

WEFT_DEVICE_TEST(an_overfull_queue_is_an_error) {
  SignedParticles particles(context.device);
  fill(particles, 5, 0);
  const Buffer<Fate> fates(context.device, std::vector<Fate>(5, {Deed::spawn, ParticleType::star}));
  particles.open_queues(4);
  context.device.for_each(fates.size(), MeetFates{particles.view(), fates.view()});
  BOOST_CHECK_THROW(particles.close_queues(), std::logic_error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
