#include "libgadget/physics/sph/gas_sources.h"

#include <set>

#include "libgadget/physics/sph/gas_columns.h"
#include "tests/particles/bodies.h"
#include "tests/support.h"

namespace weft {
namespace {

// The long step lasts a unit of time, and steps end at its eighths.
constexpr uint32_t kEighth = kGasTicksPerLongStep / 8;

float first_radius(uint64_t id) { return id % 997 == 0 ? 0.2F : 0.004F * (1 + id % 5); }
float divergence(uint64_t id) { return id % 2 == 0 ? 1.6F : -1; }
double radius_at(uint64_t id, double time) {
  const double half = std::clamp(divergence(id) * time / 6, -0.2, 0.2);
  return std::min(first_radius(id) * (1 + half) / (1 - half), 0.25);
}
// A hundred particles at the first eighth, and another hundred at the seventh.
uint32_t end_of_step(uint64_t id) {
  return id % 6 != 1 || id >= 1200 ? kGasTicksPerLongStep : id < 600 ? kEighth : 7 * kEighth;
}

// Clustered gas in straight flight, of which a little crosses the box to join the active gas.
class FlyingGas {
 public:
  explicit FlyingGas(Context& context)
      : context_(&context),
        // A GPU leaves none out of fewer.
        bodies_(clustered_bodies(context.device.is_gpu() ? 410'000 : 20'000, 3)),
        universe_{1, {}, {{.omega_matter = 1, .hubble_param = 1}, {}}, bodies_.size(), 1, false},
        particles_(context.device),
        columns_(particles_, universe_),
        domain_(context),
        blocks_(context.device, universe_.box) {
    Draws draws(4);
    for (Body& body : bodies_) body.momentum = vec_cast<float>(draws.direction() * 0.002);
    for (size_t id = 2; id < 100; id += 4) aim(bodies_[id], 0);
    add_bodies(particles_, own_share(context.comm, bodies_), ParticleType::gas);
    move_into_domains(domain_, particles_);
    columns_.find_rows();
    own_ = read_bodies(particles_);
    std::vector<Smoothing> smoothing;
    std::vector<GasClock> clocks;
    for (const Body& body : own_) {
      const float radius = first_radius(body.id);
      smoothing.push_back({radius, radius, 1, 1, 0, 0, divergence(body.id), 0});
      clocks.push_back({0, 0, end_of_step(body.id), 1});
    }
    upload(context.device, view(0).smoothing, smoothing);
    upload(context.device, view(0).clock, clocks);
  }

  // Sends more gas on its way, as a time bin's kick would.
  void kick(uint32_t tick) {
    const auto is_kicked = [](uint64_t id) { return id < 100 && id % 4 == 0; };
    for (Body& body : bodies_) {
      if (is_kicked(body.id)) aim(body, tick);
    }
    std::vector<uint32_t> rows;
    std::vector<Position> position;
    std::vector<Vec3f> momentum;
    for (const Body& body : own_) {
      if (is_kicked(body.id)) rows.push_back(position.size());
      position.push_back(bodies_[body.id].position);
      momentum.push_back(bodies_[body.id].momentum);
    }
    upload(context_->device, particles_.view().position, position);
    upload(context_->device, particles_.view().momentum, momentum);
    blocks_.forget_active(particles_.view(Buffer<uint32_t>(context_->device, rows).view()));
  }

  // Returns the next end of a step.
  uint32_t check_moment(uint32_t tick) {
    Device& device = context_->device;
    const GasView gas = view(tick);
    std::vector<uint32_t> expected;
    for (uint32_t slot = 0; slot < own_.size(); ++slot) {
      if (end_of_step(own_[slot].id) == tick) expected.push_back(slot);
    }
    const Buffer<uint32_t> active = blocks_.list_active(gas);
    BOOST_TEST(device.download(active.view()) == expected);

    const Step step{domain_,     {0, 1}, uint64_t{tick} << kGasTickShift,
                    1,           {},     particles_.view(),
                    {},          {},     kQuantaPerBox,
                    Output::none};
    const GasSources sources(*context_, universe_, step, gas, active.view(), blocks_,
                             {0, 0.25F, 1});
    const std::set<uint64_t> needed = neighbours_of(expected, tick);
    BOOST_TEST(std::ranges::includes(ids_of(sources), needed));
    const Counts all = context_->comm.sum(Counts{needed.size(), sources.slots().size()});
    BOOST_TEST(all[0] > 1000U);
    // Small nodes stand for their targets, which brings some more.
    BOOST_TEST(all[1] < 2 * all[0]);
    // Later the radii have grown, and hold more.
    if (tick == kEighth) BOOST_TEST(all[1] < bodies_.size() / 4);
    return context_->comm.min<uint64_t>(blocks_.next_end(gas));
  }

 private:
  static double time_of(uint32_t tick) { return static_cast<double>(tick) / kGasTicksPerLongStep; }
  static Position position_at(const Body& body, uint32_t tick) {
    return body.position + to_position(vec_cast<double>(body.momentum) * time_of(tick), 1);
  }
  // From where it is at this tick, to meet a particle whose step ends at the seventh eighth.
  void aim(Body& body, uint32_t tick) const {
    const Position at = position_at(body, tick);
    const Vec3d way = offset_between(position_at(bodies_[601], 7 * kEighth), at);
    body.momentum = vec_cast<float>(way * (1 / time_of(7 * kEighth - tick)));
    body.position += at - position_at(body, tick);
  }
  GasView view(uint32_t tick) {
    return columns_.view({0, 1}, uint64_t{tick} << kGasTickShift, true);
  }

  std::set<uint64_t> neighbours_of(const std::vector<uint32_t>& slots, uint32_t tick) const {
    std::set<uint64_t> found;
    for (const Body& other : bodies_) {
      const Position at = position_at(other, tick);
      const double radius = radius_at(other.id, time_of(tick));
      for (const uint32_t slot : slots) {
        const Body& target = bodies_[own_[slot].id];
        const double reach = std::max(radius_at(target.id, time_of(tick)), radius);
        if (norm(offset_between(at, position_at(target, tick))) < reach) found.insert(other.id);
      }
    }
    return found;
  }

  std::set<uint64_t> ids_of(const GasSources& sources) {
    Device& device = context_->device;
    const auto own_ids = gather(device, particles_.view().id, sources.slots());
    Buffer<uint64_t> ghost_ids(device, sources.size() - own_ids.size());
    if (const auto& ghosts = sources.ghosts()) {
      ghosts->import(RecordLayout::of(own_ids.view()), RecordLayout::of(ghost_ids.view()));
    }
    std::set<uint64_t> ids;
    for (const uint64_t id : device.download(own_ids.view())) ids.insert(id);
    for (const uint64_t id : device.download(ghost_ids.view())) ids.insert(id);
    return ids;
  }

  Context* context_;
  std::vector<Body> bodies_;  // by ID
  std::vector<Body> own_;     // by slot, as they began
  Universe universe_;
  Particles particles_;
  GasColumns columns_;
  Domain domain_;
  GasBlocks blocks_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(gas_sources)

WEFT_DEVICE_TEST(few_active_get_all_their_neighbours_and_little_else) {
  FlyingGas gas(context);
  BOOST_TEST(gas.check_moment(kEighth) == 7 * kEighth);
  gas.kick(2 * kEighth);
  BOOST_TEST(gas.check_moment(7 * kEighth) == kGasTicksPerLongStep);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
