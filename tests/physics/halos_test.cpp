#include <numbers>

#include "tests/params/refusal.h"
#include "tests/physics/halo_box.h"
#include "tests/support.h"

namespace weft {
namespace {

using boost::test_tools::tolerance;
using std::numbers::pi;

constexpr double kBox = HaloBox::kBox;
constexpr double kA = HaloBox::kScaleFactor;

GroupCatalogue find_as_brute_force(Context& context, HaloBox& box) {
  fof::Findings findings = box.find();
  if (context.comm.is_root()) BOOST_CHECK(listed_members(findings.catalogue) == box.brute_force());
  return std::move(findings.catalogue);
}

// From a position in the catalogue, in its units.
Vec3d offset_from(Vec3d centre, const Body& body) {
  return offset_between(body.position, to_position(centre, kBox)) * kBox;
}

// Comoving, in the order of kOverdensityNames.
std::array<double, kOverdensityCount> sphere_densities() {
  const double mean = 0.3 * Units().critical_density();
  const double omega = 0.3 / (0.3 + 0.7 * kA * kA * kA);
  const double virial = 18 * pi * pi + 82 * (omega - 1) - 39 * (omega - 1) * (omega - 1);
  return {200 * mean / omega, 200 * mean, 500 * mean / omega, virial * mean / omega};
}

double volume(double radius) { return 4 * pi / 3 * radius * radius * radius; }

template <class Rising>
double solve(Rising rising, double low, double high) {
  for (int step = 0; step < 50; ++step)
    (rising((low + high) / 2) > 0 ? high : low) = (low + high) / 2;
  return low;
}

struct Nfw {
  static constexpr double kEdge = 12;  // in scale radii

  Position centre;
  double scale_radius;
  double unit_mass;

  double mass_within(double radius) const {
    const double x = radius / scale_radius;
    return unit_mass * (std::log1p(x) - x / (1 + x));
  }
  // Radii are evenly spaced in mass, and directions are random.
  std::vector<Body> sample(size_t count, Draws& draws) const {
    const double each = mass_within(kEdge * scale_radius) / static_cast<double>(count);
    std::vector<Body> bodies(count);
    for (size_t i = 0; i < count; ++i) {
      const double radius =
          solve([&](double r) { return mass_within(r) - each * i; }, 0, kEdge * scale_radius);
      bodies[i] = {
          centre + to_position(draws.direction() * radius, kBox), {}, static_cast<float>(each)};
    }
    return bodies;
  }
};

// With the mean density of the cosmology.
std::vector<Body> moving_clumps(size_t count, uint64_t seed) {
  Draws draws(seed);
  auto bodies = clustered_bodies(count, seed);
  for (Body& body : bodies) {
    body.momentum = vec_cast<float>(draws.direction() * 100 + Vec3d{300, 0, -40});
    body.mass *= static_cast<float>(0.3 * Units().critical_density() * kBox * kBox * kBox / count);
  }
  return bodies;
}

void check_moments(const Halo& halo, const std::vector<Body>& members) {
  double mass = 0;
  Vec3d moment;
  Vec3d velocity;
  for (const Body& body : members) {
    mass += body.mass;
    moment += offset_from(halo.centre_of_mass, body) * body.mass;
    velocity += vec_cast<double>(body.momentum) * (body.mass / kA);
  }
  velocity = velocity * (1 / mass);
  double variance = 0;
  double spin_z = 0;
  Vec3d inertia_y;
  for (const Body& body : members) {
    const Vec3d r = offset_from(halo.centre_of_mass, body);
    const Vec3d v = vec_cast<double>(body.momentum) * (1 / kA) - velocity;
    variance += body.mass / mass * dot(v, v) / 3;
    spin_z += body.mass / mass * (r.x * v.y - r.y * v.x);
    inertia_y += r * (r.y * body.mass);
  }
  BOOST_TEST(double{halo.mass} == mass, tolerance(1e-6));
  BOOST_TEST(norm(moment) / mass < 1e-9 * kBox);
  BOOST_TEST(norm(vec_cast<double>(halo.velocity) * std::sqrt(kA) - velocity) < 1e-3);
  BOOST_TEST(halo.dispersion * std::sqrt(kA) == std::sqrt(variance), tolerance(1e-6));
  BOOST_TEST(double{halo.spin.z} == spin_z, tolerance(1e-5));
  BOOST_TEST(norm(vec_cast<double>(halo.inertia[1]) - inertia_y) < 1e-6 * norm(inertia_y));
}

// Takes the particles in one by one, until the next is too far for the density.
double grow_sphere(const std::vector<Body>& bodies, Vec3d centre, double density) {
  std::vector<std::pair<double, double>> shells(bodies.size());
  for (size_t i = 0; i < bodies.size(); ++i)
    shells[i] = {norm(offset_from(centre, bodies[i])), bodies[i].mass};
  std::ranges::sort(shells);
  double mass = 0;
  size_t inside = 0;
  while (inside < 5 || mass >= density * volume(shells.at(inside).first))
    mass += shells[inside++].second;
  return mass >= density * volume(shells[inside - 1].first) ? mass : 0;
}

BOOST_AUTO_TEST_SUITE(halos)

WEFT_DEVICE_TEST(groups_of_all_types_equal_brute_force) {
  for (const double length : {0.004, 0.03, 0.11}) {
    HaloBox box(context, length, 3);
    box.add(clustered_bodies(1500, 1, 0.07), ParticleType::gas);
    box.add(clustered_bodies(length > 0.1 ? 300 : 3000, 1));
    box.add(clustered_bodies(200, 1, 0.06), ParticleType::star);
    box.add(clustered_bodies(200, 1, 0.04), ParticleType::neutrino);
    box.is_removed = [](uint64_t id) { return id % 17 == 0; };
    const GroupCatalogue catalogue = find_as_brute_force(context, box);
    if (!context.comm.is_root()) continue;
    BOOST_TEST_REQUIRE(catalogue.halos.size() >= 3U);
    BOOST_TEST(catalogue.halos[0].lengths[0] > 0);
    BOOST_TEST(catalogue.halos[0].lengths[2] == 0);
    BOOST_TEST(catalogue.halos[1].offsets == catalogue.halos[0].lengths);
  }
}

WEFT_DEVICE_TEST(a_chain_through_every_rank_and_a_face_is_one_group) {
  // A helix around the z axis, which passes through all octants and crosses two faces each turn.
  std::vector<Body> chain(4000);
  for (size_t i = 0; i < chain.size(); ++i) {
    const double along = static_cast<double>(i * 997 % chain.size()) / chain.size();
    const double angle = 16 * pi * along;
    chain[i].position =
        to_position({0.3 * std::cos(angle), 0.3 * std::sin(angle), 0.5 + 0.9 * along}, 1);
  }
  HaloBox box(context, 0.004, 1);
  box.add(chain);
  for (int repeat = 0; repeat < 5; ++repeat) BOOST_TEST(box.find().group_count == 1U);
  box.is_removed = [](uint64_t id) { return id == 1234; };
  const GroupCatalogue broken = find_as_brute_force(context, box);
  if (context.comm.is_root()) BOOST_TEST(broken.halos.size() == 2U);
}

WEFT_DEVICE_TEST(a_group_longer_than_half_the_box_has_its_centre_in_its_middle) {
  HaloBox box(context, 0.002, 32);
  box.add(line({0.65, 0, 0.999}, {0.001, 0, 0}, 801));
  const GroupCatalogue catalogue = find_as_brute_force(context, box);
  if (!context.comm.is_root()) return;
  BOOST_TEST(norm(catalogue.halos.at(0).centre_of_mass - Vec3d{0.05, 0, 0.999} * kBox) <
             1e-8 * kBox);
}

WEFT_DEVICE_TEST(the_linking_length_and_the_reach_of_gas_are_sharp) {
  HaloBox box(context, 0.01, 2);
  const Vec3d diagonal = Vec3d{1, -1, 1} * (0.01 / std::sqrt(3));
  box.add(line({}, diagonal * 0.99999, 5));
  box.add(line({0.3, 0.3, 0.3}, diagonal * 1.00001, 5));
  box.add(line(diagonal * -3.9999, diagonal * -0.0002, 2), ParticleType::gas);
  const GroupCatalogue catalogue = box.find().catalogue;
  if (context.comm.is_root())
    BOOST_CHECK(
        (listed_members(catalogue) == std::vector<std::vector<uint64_t>>{{10, 0, 1, 2, 3, 4}}));
}

WEFT_DEVICE_TEST(no_group_and_a_group_at_one_point_are_ordinary) {
  HaloBox box(context, 0.01, 32);
  box.add(line({0.1, 0.2, 0.3}, {0.5, 0, 0}, 2));
  BOOST_TEST(box.find().group_count == 0U);
  box.add(line({0.7, 0.7, 0.7}, {}, 1000));
  const GroupCatalogue catalogue = find_as_brute_force(context, box);
  if (!context.comm.is_root()) return;
  const Halo& halo = catalogue.halos.at(0);
  BOOST_TEST(halo.sphere_masses[0] == 1000);
  BOOST_TEST(halo.dispersion == 0);
  BOOST_TEST(halo.peak_velocity == 0);
}

WEFT_DEVICE_TEST(properties_equal_direct_sums) {
  HaloBox box(context, 0.006, 5);
  box.add(moving_clumps(4000, 5));
  box.potential = [](uint64_t id) { return static_cast<float>(id * 7919 % 4001); };
  const GroupCatalogue catalogue = box.find().catalogue;
  const auto groups = listed_members(catalogue);
  if (context.comm.is_root()) BOOST_TEST(groups.size() > 5U);
  for (size_t group = 0; group < groups.size(); ++group) {
    const Halo& halo = catalogue.halos[group];
    std::vector<Body> members(groups[group].size());
    std::ranges::transform(groups[group], members.begin(),
                           [&](uint64_t id) { return box.bodies[id]; });
    check_moments(halo, members);
    const uint64_t deepest = std::ranges::min(groups[group], {}, box.potential);
    BOOST_TEST(norm(offset_from(halo.position, box.bodies[deepest])) == 0);
    for (int kind = 0; kind < kOverdensityCount; ++kind) {
      const double density = sphere_densities()[kind];
      const double mass = grow_sphere(box.bodies, halo.position, density);
      BOOST_TEST(double{halo.sphere_masses[kind]} == mass, tolerance(1e-6));
      BOOST_TEST(volume(halo.sphere_radii[kind]) * density == mass, tolerance(1e-6));
    }
  }
}

WEFT_DEVICE_TEST(nfw_halos_give_their_masses_and_peak_velocities) {
  const double mean = sphere_densities()[1] / 200;
  Draws draws(3);
  // On the corner of the box, and on the point where all octants meet.
  const Nfw halos[] = {{{}, 200, 30000 * mean * volume(200)},
                       {to_position({0.5, 0.5, 0.5}, 1), 100, 90000 * mean * volume(100)}};
  HaloBox box(context, 0.005, 1000);
  box.add(halos[0].sample(8000, draws));
  box.add(halos[1].sample(4000, draws));
  const GroupCatalogue catalogue = box.find().catalogue;
  if (!context.comm.is_root()) return;
  BOOST_TEST_REQUIRE(catalogue.halos.size() == 2U);
  for (int index = 0; index < 2; ++index) {
    const Nfw& nfw = halos[index];
    const Halo& halo = catalogue.halos[index];
    BOOST_TEST(norm(offset_from(halo.position, {nfw.centre})) < 0.3 * nfw.scale_radius);
    for (int kind = 0; kind < kOverdensityCount; ++kind) {
      const double radius =
          solve([&](double r) { return sphere_densities()[kind] * volume(r) - nfw.mass_within(r); },
                1, kBox);
      BOOST_TEST_REQUIRE(radius < Nfw::kEdge * nfw.scale_radius);
      BOOST_TEST(double{halo.sphere_masses[kind]} == nfw.mass_within(radius), tolerance(0.005));
      BOOST_TEST(double{halo.sphere_radii[kind]} == radius, tolerance(0.002));
    }
    const double peak_radius = 2.16258 * nfw.scale_radius;
    const double peak =
        std::sqrt(Units().gravity() * nfw.mass_within(peak_radius) / (kA * peak_radius));
    BOOST_TEST(double{halo.peak_velocity} == peak, tolerance(0.01));
    BOOST_TEST(double{halo.peak_radius} == peak_radius, tolerance(0.25));
  }
}

WEFT_DEVICE_TEST(a_descendant_holds_most_of_the_members) {
  const Vec3d step{0.005, 0, 0};
  HaloBox box(context, 0.006, 10);
  box.add(line({0.3, 0.1, 0.1}, step, 100));
  box.add(line({0.3, 0.6, 0.1}, step, 50));
  box.add(line({0.3, 0.6, 0.6}, step, 20));
  BOOST_TEST(box.find().descendants.empty());
  // The first loses 40 members to the second, and the third dissolves.
  const auto move = [&](size_t first, const std::vector<Body>& to) {
    for (const Body& body : to) box.bodies[first++].position = body.position;
  };
  move(0, line({0.55, 0.6, 0.1}, step, 40));
  move(150, line({0.3, 0.6, 0.6}, step * 2, 20));
  const auto descendants = box.find().descendants;
  if (!context.comm.is_root()) return;
  std::vector<int64_t> found;
  for (const auto& [group, shared] : descendants) found.insert(found.end(), {group, shared});
  BOOST_TEST(found == (std::vector<int64_t>{1, 60, 0, 50, -1, 0}));
}

BOOST_AUTO_TEST_CASE(the_linking_length_follows_the_dark_matter_spacing) {
  const auto settings = [](double omega_baryon, const std::string& text) {
    Cosmology cosmology = HaloBox::kCosmology;
    cosmology.omega_baryon = omega_baryon;
    return fof::read_settings(Params::from_text({fof_parameters()}, text),
                              {kBox, {}, {cosmology, {}}, 1000, 1});
  };
  for (const double omega_baryon : {0.0, 0.049}) {
    BOOST_TEST(settings(omega_baryon, "").linking_length == 0.02 * kQuantaPerBox, tolerance(1e-12));
  }
  BOOST_TEST(settings(0, "FOFPrimaryLinkTypes 18").secondary_types == 33U);
  for (const std::string length : {"1.2", "1e-6"}) {
    BOOST_TEST(refused_with(":1: FOFHaloLinkingLength",
                            [&] { settings(0, "FOFHaloLinkingLength " + length); }));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
