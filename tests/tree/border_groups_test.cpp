#include "libgadget/tree/border_groups.h"

#include <algorithm>

#include "libgadget/domain/domain.h"
#include "tests/particles/bodies.h"
#include "tests/support.h"

namespace weft {

BOOST_AUTO_TEST_SUITE(border_groups)

WEFT_DEVICE_TEST(inner_groups_reach_no_particle_of_another_rank) {
  constexpr double kReach = 0.03;
  Device& device = context.device;
  const auto bodies = clustered_bodies(12'000, 8);
  Particles particles(device);
  add_bodies(particles, own_share(context.comm, bodies));
  Domain domain(context);
  move_into_domains(domain, particles);
  const ParticleView view = particles.view();
  const Position shift = Draws(9).anywhere();
  const Points points(
      device, {IndexList::run(0, particles.size()), view.position, view.mass, {}, {}, shift}, 12,
      false, true);
  const Octree tree(points);
  const BorderGroups groups(device, tree.view(), domain.view(), shift, kReach * kQuantaPerBox);

  const auto own = read_bodies(particles);
  const auto origin = device.download(points.view().origin);
  const auto ids_in = [&](const TreeView& part) {
    std::vector<uint64_t> ids;
    for (const Group group :
         device.download(part.groups.subview(0, device.read(part.group_count, 0)))) {
      for (uint32_t i = 0; i < group.count; ++i) ids.push_back(own[origin[group.first + i]].id);
    }
    return ids;
  };
  const std::vector<uint64_t> inner = ids_in(groups.inner());
  std::vector<bool> is_own(bodies.size());
  const std::vector<uint64_t> border = ids_in(groups.border());
  for (const auto* ids : {&inner, &border}) {
    for (const uint64_t id : *ids) is_own[id] = true;
  }
  BOOST_TEST(std::ranges::count(is_own, true) == std::ssize(own));
  BOOST_TEST(inner.size() + border.size() == own.size());
  BOOST_TEST(context.comm.sum<uint64_t>(inner.size()) > bodies.size() / 10);

  double nearest = 1;
  for (const Body& other : bodies) {
    if (is_own[other.id]) continue;
    for (const uint64_t id : inner) {
      nearest = std::min(nearest, norm(offset_between(other.position, bodies[id].position)));
    }
  }
  BOOST_TEST(nearest > kReach);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
