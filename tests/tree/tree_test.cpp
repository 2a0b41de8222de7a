#include <algorithm>

#include "libgadget/particles/hilbert.h"
#include "libgadget/tree/walk.h"
#include "tests/particles/bodies.h"
#include "tests/support.h"
#include "tests/tree/overlap.h"

namespace weft {
namespace {

// Clumps, a massless clump, and piles of particles at one point.
std::vector<Body> awkward_bodies(size_t count, uint64_t seed) {
  auto bodies = clustered_bodies(count, seed);
  for (size_t i = 0; i < count; ++i) {
    if (i % 6 == 1) bodies[i].mass = 0;
    if (i % 16 == 2) bodies[i].position = bodies[0].position;
    if (i % 16 == 4 && i < 16 * (kLeafSize + size_t{1})) bodies[i].position = {};
  }
  return bodies;
}

// The bodies from `targets` on are ghosts.
Points make_points(Device& device, const std::vector<Body>& bodies, size_t targets, int depth,
                   Position shift) {
  Particles particles(device);
  add_bodies(particles, bodies);
  const ParticleView view = particles.view();
  const size_t ghosts = bodies.size() - targets;
  return {device,
          {IndexList::run(0, targets), view.position, view.mass,
           view.position.subview(targets, ghosts), view.mass.subview(targets, ghosts), shift},
          depth,
          false};
}

// Checks a sample against all the points that are present.
void check_walk(const Points& points, const std::vector<Body>& bodies, size_t targets,
                double reach) {
  Device& device = points.device();
  Buffer<Sums<float, Overlap::kSums>> results(device, bodies.size());
  device.zero(results.view());
  sum_interactions(points, Overlap{static_cast<float>(1 / reach), 0.04F, results.view()});
  const auto found = device.download(results.view());
  std::vector<bool> present(bodies.size());
  for (const uint32_t origin : device.download(points.view().origin)) {
    present.at(origin < kGhostBit ? origin : targets + (origin - kGhostBit)) = true;
  }
  BOOST_TEST(std::count(present.begin(), present.end(), true) == std::ssize(points));

  Worst error;
  for (size_t i = 0; i < bodies.size(); i += bodies.size() / 600 | 1) {
    Vec3d moment;
    double weight = 0;
    for (size_t j = 0; j < bodies.size() && i < targets && present[i]; ++j) {
      const Vec3d offset = offset_between(bodies[j].position, bodies[i].position) * (1 / reach);
      if (dot(offset, offset) >= 1 || !present[j]) continue;
      weight += (1 - dot(offset, offset)) * bodies[j].mass;
      moment += offset * ((1 - dot(offset, offset)) * bodies[j].mass);
    }
    const auto& sums = found[i].of;
    error.add((norm(Vec3d{sums[0], sums[1], sums[2]} - moment) + std::abs(sums[3] - weight)) /
              (weight + 1));
  }
  BOOST_TEST(error.value < 5e-5);
  BOOST_TEST(std::ranges::all_of(found, [](const auto& sums) { return sums.of[4] == 0; }));
}

// Sums every node's points again.
struct NodeCheck {
  // Returns the point after the family's last.
  // NOLINTNEXTLINE(misc-no-recursion): one call deep for each level
  uint32_t visit(uint32_t index, uint32_t first) {
    const Family& family = families.at(index);
    for (int child = 0; child < 8; ++child) {
      const uint32_t end = first + (family.count[child] & ~kParentBit);
      if (end == first) continue;
      const bool is_parent = family.count[child] >= kParentBit;
      is_linked &=
          is_parent ? visit(family.link[child], first) == end : family.link[child] == first;
      const Position centre{family.x[child], family.y[child], family.z[child]};
      double mass = 0;
      double spread = 0;
      Vec3d moment;
      for (; first < end; ++first) {
        const Body& body = bodies.at(origins.at(first));
        const Vec3d offset = offset_between(body.position, centre);
        mass += body.mass;
        moment += offset * body.mass;
        spread += dot(offset, offset) * body.mass;
        is_bounded &= norm(offset) <= family.radius[child] * 1.00001;
      }
      // A centre is rounded to a quantum.
      const double slack = mass * (1e-4 * family.radius[child] + 2 / kQuantaPerBox);
      is_summed &= std::abs(family.mass[child] - mass) <= 1e-5 * mass && norm(moment) <= slack &&
                   std::abs(family.spread[child] - spread) <= 2 * slack * family.radius[child];
    }
    return first;
  }

  std::vector<Body> bodies;
  std::vector<uint32_t> origins;
  std::vector<Family> families;
  bool is_linked = true;
  bool is_bounded = true;
  bool is_summed = true;
};

BOOST_AUTO_TEST_SUITE(tree)

WEFT_DEVICE_TEST(nodes_sum_their_points_and_groups_cover_them) {
  Device& device = context.device;
  const auto bodies = awkward_bodies(kManyPoints, context.comm.rank());
  for (const int depth : {2, 6, kKeyLevels}) {
    const Points points = make_points(device, bodies, bodies.size(), depth, {});
    BOOST_TEST(!points.is_few(), "kManyPoints no longer reaches the GPU's tree");
    const Octree tree(points);
    NodeCheck check{bodies, device.download(points.view().origin),
                    device.download(tree.view().families)};
    BOOST_TEST(check.visit(0, 0) == bodies.size());
    BOOST_TEST(check.is_linked);
    BOOST_TEST(check.is_bounded);
    BOOST_TEST(check.is_summed);

    const size_t group_count = device.read(tree.view().group_count, 0);
    std::vector<int> memberships(bodies.size());
    for (const Group group : device.download(tree.view().groups.subview(0, group_count))) {
      for (uint32_t i = 0; i < std::min(group.count, kGroupSize); ++i) {
        ++memberships.at(group.first + i);
      }
    }
    BOOST_TEST((memberships == std::vector<int>(bodies.size(), 1)));
  }
}

WEFT_DEVICE_TEST(a_walk_meets_each_pair_once) {
  for (const size_t count :
       {size_t{0}, size_t{1}, size_t{2}, size_t{33}, size_t{1500}, kManyPoints}) {
    const auto bodies = awkward_bodies(count, context.comm.rank());
    const Position shift = Draws(count).anywhere();
    BOOST_TEST_INFO_SCOPE(count << " points");
    check_walk(make_points(context.device, bodies, count, kKeyLevels, {}), bodies, count, 0.25);
    check_walk(make_points(context.device, bodies, count / 3, 5, shift), bodies, count / 3, 0.06);
  }
}

WEFT_DEVICE_TEST(a_subset_walks_like_a_set_of_its_own) {
  const auto bodies = awkward_bodies(2 * kManyPoints, context.comm.rank());
  const Points points = make_points(context.device, bodies, kManyPoints, 9, {});
  for (const uint32_t stride : {2, 7}) {
    std::vector<uint32_t> chosen;
    for (uint32_t i = 0; i < bodies.size(); i += stride) chosen.push_back(i);
    const Buffer<uint32_t> on_device(context.device, chosen);
    check_walk(points.subset(on_device.view()), bodies, kManyPoints, 0.05);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
