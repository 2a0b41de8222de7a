#include "libgadget/physics/fof/properties.h"

#include <numeric>

#include "libgadget/physics/fof/moment_kernels.h"
#include "libgadget/physics/fof/profiles.h"

namespace weft::fof {
namespace {

static_assert(kThresholdCount == kOverdensityCount);

double quantum(const Scene& scene) { return scene.universe.box / kQuantaPerBox; }

// In the order of kOverdensityNames.
Thresholds find_thresholds(const Scene& scene) {
  using std::numbers::pi;
  const Universe& universe = scene.universe;
  const double a = scene.scale_factor;
  const double today = universe.units.critical_density() * 4 * pi / 3 * std::pow(quantum(scene), 3);
  const double mean = today * universe.background.cosmology().omega_matter;
  const double critical =
      today * a * a * a * std::pow(universe.background.hubble(a) / universe.units.hubble(), 2);
  // Bryan and Norman's fit for a flat universe, kept out of the closed ones where it turns over.
  const double x = std::min(mean / critical - 1, 1.0);
  const double virial = 18 * pi * pi + 82 * x - 39 * x * x;
  return {200 * critical, 200 * mean, 500 * critical, virial * critical};
}

std::vector<Moments> sum_moments(const Scene& scene, const Members& members,
                                 const std::vector<Position>& origins, double linking_length) {
  Device& device = scene.context.device;
  const Segments& groups = members.groups();
  Buffer<float> potential(device, scene.has_potential ? 0 : groups.element_count());
  if (!scene.has_potential) {
    // At the defaults, this is gravity's softening.
    const auto softening = static_cast<float>(linking_length / 6);
    groups.for_each(EstimatePotential{members.view(), groups.heads(), softening, potential.view()});
  }
  const Buffer<Position> on_device(device, origins);
  return groups.fold(SumMoments{members.view(), on_device.view(), potential.view()});
}

Halo from_moments(const Scene& scene, const Moments& sums, Position origin) {
  const double a = scene.scale_factor;
  const double length = quantum(scene);
  const double mass = std::reduce(std::begin(sums.masses), std::end(sums.masses));
  const double per_mass = mass > 0 ? 1 / mass : 0;
  const Vec3d r = sums.r * per_mass;
  const Vec3d p = sums.p * per_mass;
  const double to_stored_velocity = 1 / (a * std::sqrt(a));
  Halo halo{};
  halo.lowest_id = sums.lowest_id;
  halo.position = to_coordinates(sums.deepest, scene.universe.box);
  halo.centre_of_mass = to_coordinates(origin + wrap_quanta(r), scene.universe.box);
  halo.mass = mass;
  std::ranges::copy(sums.masses, halo.masses.begin());
  halo.velocity = vec_cast<float>(p * to_stored_velocity);
  halo.dispersion =
      std::sqrt(std::max(sums.p_p * per_mass - dot(p, p), 0.0) / 3) * to_stored_velocity;
  halo.spin = vec_cast<float>((sums.r_cross_p * per_mass - cross(r, p)) * (length / a));
  for (int axis = 0; axis < 3; ++axis) {
    halo.inertia[axis] = vec_cast<float>((sums.r_r[axis] - sums.r * r[axis]) * (length * length));
  }
  return halo;
}

void add_lengths(const std::vector<uint32_t>& type_heads, std::vector<Halo>& halos) {
  for (size_t i = 0; i + 1 < type_heads.size(); ++i) {
    Halo& halo = halos[i / kTypeCount];
    halo.length += halo.lengths[i % kTypeCount] = type_heads[i + 1] - type_heads[i];
  }
}

void add_profiles(const Scene& scene, const Members& members, const std::vector<Position>& centres,
                  std::vector<Halo>& halos) {
  const double length = quantum(scene);
  const double gravity = scene.universe.units.gravity();
  const auto peaks = find_circular_peaks(scene.context.device, members, centres);
  std::vector<double> masses(halos.size());
  std::ranges::transform(halos, masses.begin(), &Halo::mass);
  const Thresholds thresholds = find_thresholds(scene);
  const auto spheres = find_sphere_masses(scene.context, scene.domain, scene.columns.particles,
                                          thresholds, centres, masses);
  for (size_t group = 0; group < halos.size(); ++group) {
    Halo& halo = halos[group];
    halo.peak_velocity =
        std::sqrt(gravity * peaks[group].mass_over_radius / (length * scene.scale_factor));
    halo.peak_radius = peaks[group].radius * length;
    for (int kind = 0; kind < kOverdensityCount; ++kind) {
      const double mass = std::max(spheres[group].masses[kind], 0.0);
      halo.sphere_masses[kind] = mass;
      halo.sphere_radii[kind] = std::cbrt(mass / thresholds[kind]) * length;
    }
  }
}

}  // namespace

std::vector<Halo> measure_halos(const Scene& scene, const Members& members, double linking_length) {
  const size_t count = members.groups().size();
  std::vector<Position> origins(count);
  std::ranges::transform(members.groups().fold(SumDirections{members.view()}), origins.begin(),
                         &SumDirections::Value::mean);
  const std::vector<Moments> moments = sum_moments(scene, members, origins, linking_length);
  std::vector<Halo> halos(count);
  std::vector<Position> centres(count);
  for (size_t group = 0; group < count; ++group) {
    halos[group] = from_moments(scene, moments[group], origins[group]);
    centres[group] = moments[group].deepest;
  }
  add_lengths(members.type_heads(), halos);
  add_profiles(scene, members, centres, halos);
  if (scene.galaxies) add_galaxies(scene.context.device, members, *scene.galaxies, halos);
  return halos;
}

}  // namespace weft::fof
