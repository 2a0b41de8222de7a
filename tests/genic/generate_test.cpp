#include "libgenic/generate.h"

#include <cmath>
#include <complex>
#include <map>
#include <numbers>

#include "tests/support.h"

namespace weft {
namespace {

using boost::test_tools::tolerance;
using Mode = std::complex<double>;

constexpr double kTwoPi = 2 * std::numbers::pi;
constexpr double kBoxMpc = 50;

IcSettings einstein_de_sitter(Lattice lattice, int mesh_size) {
  return {.cosmology = {.omega_matter = 1, .hubble_param = 0.7, .radiation_on = false},
          .units = {},
          .box = 1000 * kBoxMpc,
          .a = 0.04,
          .species = {{.lattice = lattice, .omega = 1}},
          .mesh_size = mesh_size,
          .realisation = {.seed = 11},
          .spectrum = [](double k) { return 3 / k; }};
}

struct Body {
  uint64_t id;
  Vec3d start;
  Vec3d displacement;  // in units of the box
  Vec3d momentum;
  double mass;
};

std::vector<Body> bodies_of(Context& context, const IcSettings& settings, Particles& particles) {
  const ParticleView view = particles.view();
  const auto ids = context.device.download(view.id);
  const auto positions = context.device.download(view.position);
  const auto momenta = context.device.download(view.momentum);
  const auto masses = context.device.download(view.mass);
  const auto [side, offset] = settings.species[0].lattice;
  std::vector<Body> bodies;
  for (size_t i = 0; i < ids.size(); ++i) {
    const int index = static_cast<int>(ids[i] - 1);
    const Vec3d site =
        vec_cast<double>(Vec3<int>{index / side / side, index / side % side, index % side});
    const Vec3d start = (site + Vec3d{offset, offset, offset}) * (1.0 / side);
    const Vec3f quanta = separation(positions[i], to_position(start, 1));
    bodies.push_back({ids[i], start, vec_cast<double>(quanta) * (1 / kQuantaPerBox),
                      vec_cast<double>(momenta[i]), masses[i]});
  }
  return bodies;
}

std::vector<Body> generate(Context& context, const IcSettings& settings) {
  Particles particles(context.device);
  generate_particles(context, settings, particles);
  return bodies_of(context, settings, particles);
}

Mode density_contrast(Context& context, const std::vector<Body>& bodies, Vec3<int> n) {
  Mode sum;
  for (const Body& body : bodies) {
    sum += std::polar(1.0, -kTwoPi * dot(vec_cast<double>(n), body.start + body.displacement));
  }
  return Mode(context.comm.sum(sum.real()), context.comm.sum(sum.imag())) /
         context.comm.sum(static_cast<double>(bodies.size()));
}

// A wave along one axis, interpolated linearly between the nodes of the mesh.
Mode wave_between_nodes(int n, double x, int size) {
  const double node = std::floor(x * size);
  const double weight = x * size - node;
  return (1 - weight) * std::polar(1.0, kTwoPi * n * node / size) +
         weight * std::polar(1.0, kTwoPi * n * (node + 1) / size);
}

Vec3d sum_of_modes(const IcSettings& settings, const std::vector<Complex>& noise, Vec3d at) {
  const Slabs mesh{settings.mesh_size, 1, 0};
  Vec3d sum;
  for (int i = 1; i < static_cast<int>(noise.size()); ++i) {
    const int row = i / mesh.row_modes();
    const Vec3<int> n{mesh.wave_number(row / mesh.size), mesh.wave_number(row % mesh.size),
                      i % mesh.row_modes()};
    const Vec3d k = vec_cast<double>(n) * (kTwoPi / kBoxMpc);
    Mode term = Mode(0, 1) * Mode(noise[i].re, noise[i].im) *
                std::sqrt(settings.spectrum(norm(k)) / std::pow(kBoxMpc, 3)) / dot(k, k);
    for (int axis = 0; axis < 3; ++axis) term *= wave_between_nodes(n[axis], at[axis], mesh.size);
    const double copies = n.z == 0 || n.z == mesh.size / 2 ? 1 : 2;
    sum += k * (copies * term.real() / kBoxMpc);
  }
  return sum;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(ic_particles)

// The cases have points on and between nodes, and ranks without planes or without points. On four
// ranks or more, the last three are in pencils.
WEFT_DEVICE_TEST(particles_follow_the_direct_sum_of_modes) {
  const std::pair<Lattice, int> cases[] = {
      {{4, 0}, 8},     {{5, 0.5}, 6},  {{7, 0}, 4},     {{3, 0.5}, 2},  {{1, 0.5}, 10},
      {{5, -0.4}, 10}, {{6, 2.25}, 4}, {{7, -0.1}, 16}, {{5, 2.9}, 18}, {{1, 0.99}, 16}};
  for (const auto& [lattice, mesh_size] : cases) {
    BOOST_TEST_INFO_SCOPE("Ngrid " << lattice.side << ", Nmesh " << mesh_size);
    IcSettings settings = einstein_de_sitter(lattice, mesh_size);
    settings.realisation.fixed_amplitude = false;
    const auto noise = context.device.download(
        white_noise(context.device, {mesh_size, 1, 0}, settings.realisation).view());
    // a^2 H f, with H = H0 a^(-3/2) and f = 1.
    const double rate = 0.1 * std::sqrt(settings.a) * settings.box;
    std::vector<uint64_t> uses_of_id(lattice.points());
    double mass = 0;
    for (const Body& body : generate(context, settings)) {
      const Vec3d expected = sum_of_modes(settings, noise, body.start);
      BOOST_TEST(norm(body.displacement - expected) < 2e-8);
      BOOST_TEST(norm(body.momentum * (1 / rate) - expected) < 2e-8);
      ++uses_of_id.at(body.id - 1);
      mass += body.mass;
    }
    BOOST_TEST(context.comm.sum(uses_of_id) == std::vector<uint64_t>(lattice.points(), 1));
    // The critical density is 27.75e10 h^2 Msun/Mpc^3.
    BOOST_TEST(context.comm.sum(mass) == 27.75 * std::pow(kBoxMpc, 3), tolerance(5e-4));
  }
}

WEFT_DEVICE_TEST(the_density_has_the_input_spectrum_and_the_phases_of_the_noise) {
  constexpr int kSide = 16;
  IcSettings settings = einstein_de_sitter({kSide, 0}, kSide);
  settings.spectrum = [](double k) { return 1e-3 / k; };
  const std::vector<Body> bodies = generate(context, settings);
  const auto noise = context.device.download(
      white_noise(context.device, {kSide, 1, 0}, settings.realisation).view());
  for (const Vec3<int> n : {Vec3<int>{1, 0, 0}, {0, 2, 1}, {3, 1, 4}}) {
    const Mode contrast = density_contrast(context, bodies, n);
    const double k = kTwoPi / kBoxMpc * norm(vec_cast<double>(n));
    const Complex w = noise[(n.x * kSide + n.y) * (kSide / 2 + 1) + n.z];
    const Mode expected = Mode(w.re, w.im) * std::sqrt(settings.spectrum(k) / std::pow(kBoxMpc, 3));
    BOOST_TEST(std::abs(contrast / expected - 1.0) < 0.01);
  }
}

// Two waves A cos(k.q) move the points at second order by 3/7 of the displacement that belongs to
// the density A1 A2 sin^2(angle) cos(k1.q) cos(k2.q), and twice as fast as at first order.
WEFT_DEVICE_TEST(two_crossed_waves_have_the_analytic_second_order) {
  const Vec3<int> waves[] = {{1, -1, 2}, {2, 1, 1}};
  const double amplitudes[] = {0.4, 0.3};
  IcSettings settings = einstein_de_sitter({8, 0}, 16);
  settings.spectrum = [](double) { return std::pow(kBoxMpc, 3); };
  settings.second_order_source = Component::all;
  const Pencils own(16, context.comm.size(), context.comm.rank());
  std::vector<Complex> modes(own.modes());
  for (int i = 0; i < 2; ++i) {
    const int y = (waves[i].y + 16) % 16 - own.first_x;
    const int z = waves[i].z - own.first_z;
    if (y < 0 || y >= own.x_count || z < 0 || z >= own.z_count) continue;
    modes[(waves[i].x * own.x_count + y) * own.z_count + z].re =
        static_cast<float>(amplitudes[i] / 2);
  }
  Particles particles(context.device);
  generate_particles(context, settings, Buffer<Complex>(context.device, modes), particles);

  const Vec3d k1 = vec_cast<double>(waves[0]) * kTwoPi;
  const Vec3d k2 = vec_cast<double>(waves[1]) * kTwoPi;
  const double source = 3.0 / 7 * amplitudes[0] * amplitudes[1] / 2 *
                        (1 - std::pow(dot(k1, k2) / norm(k1) / norm(k2), 2));
  const double rate = 0.1 * std::sqrt(settings.a) * settings.box;
  for (const Body& body : bodies_of(context, settings, particles)) {
    const auto move = [&](Vec3d k, double density) {
      return k * (-density * std::sin(dot(k, body.start)) / dot(k, k));
    };
    const Vec3d first = move(k1, amplitudes[0]) + move(k2, amplitudes[1]);
    const Vec3d second = move(k1 + k2, source) + move(k1 - k2, source);
    BOOST_TEST(norm(body.displacement - first - second) < 2e-8);
    BOOST_TEST(norm(body.momentum * (1 / rate) - first - second * 2) < 2e-8);
  }
}

WEFT_DEVICE_TEST(a_glass_has_no_lattice_peak_and_power_that_falls_as_k_to_the_fourth) {
  IcSettings settings = einstein_de_sitter({16, 0}, 2);
  settings.spectrum = [](double) { return 0; };
  settings.species[0].glass_seed = 3;
  const std::vector<Body> bodies = generate(context, settings);
  const auto power = [&](int step) {
    double sum = 0;
    for (int i = 14; i < 27; ++i) {
      const Vec3<int> n = Vec3<int>{i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1} * step;
      sum += std::norm(density_contrast(context, bodies, n)) / std::pow(dot(n, n), 2);
    }
    return sum / 13;
  };
  // One power of k more or less would be a factor 4.
  BOOST_TEST(std::abs(std::log(power(1) / power(4))) < std::log(3));
  BOOST_TEST(power(1) * 4096 < 1e-5);  // of the shot noise
  BOOST_TEST(std::abs(density_contrast(context, bodies, {16, 0, 0})) < 0.1);
}

WEFT_DEVICE_TEST(a_glass_is_displaced_by_the_field_where_its_points_lie) {
  constexpr int kMesh = 16;  // the smallest in pencils
  IcSettings settings = einstein_de_sitter({5, 0}, kMesh);
  settings.species[0].glass_seed = 3;
  const auto noise = context.device.download(
      white_noise(context.device, {kMesh, 1, 0}, settings.realisation).view());
  const double rate = 0.1 * std::sqrt(settings.a) * settings.box;
  for (const Body& body : generate(context, settings)) {
    const Vec3d move = body.momentum * (1 / rate);
    BOOST_TEST(norm(move - sum_of_modes(settings, noise, body.start + body.displacement - move)) <
               2e-8);
  }
}

WEFT_DEVICE_TEST(thermal_momenta_are_isotropic_and_fermi_dirac) {
  IcSettings settings = einstein_de_sitter({32, 0}, 4);
  settings.spectrum = [](double) { return 0; };
  const ThermalMotion slow{.scale = 10, .cut = 2};
  settings.species[0].thermal = {.scale = 10, .seed = 4};
  std::vector<double> sums(5);
  for (const Body& body : generate(context, settings)) {
    const Vec3d p = body.momentum * 0.1;
    const double terms[] = {norm(p), p.x * p.x, p.z * p.z, p.x + p.y + p.z,
                            norm(p) < slow.cut ? 1.0 : 0};
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i] / 32768;
  }
  sums = context.comm.sum(sums);
  BOOST_TEST(sums[0] == 3.151, tolerance(0.01));
  BOOST_TEST(sums[1] == 12.94 / 3, tolerance(0.04));
  BOOST_TEST(sums[2] == 12.94 / 3, tolerance(0.04));
  BOOST_TEST(std::abs(sums[3]) < 0.08);
  BOOST_TEST(sums[4] == slow.share_below_cut(), tolerance(0.03));
}

BOOST_AUTO_TEST_CASE(pencils_share_out_the_rows_of_a_lattice_with_their_seeds) {
  constexpr int kSide = 21;
  constexpr int kMesh = 32;
  for (const double offset : {0.0, -0.3, 7.5}) {
    const Lattice lattice{kSide, offset};
    std::map<uint64_t, uint32_t> on_one_rank;
    for (const int ranks : {1, 4, 9, 16, 200}) {
      std::map<uint64_t, uint32_t> seed_of_row;
      for (int rank = 0; rank < ranks; ++rank) {
        const LatticeShare share(lattice, {kMesh, ranks, rank});
        const std::vector<uint32_t> seeds = row_seeds(5, share);
        for (size_t row = 0; row < seeds.size(); ++row) {
          BOOST_TEST(
              seed_of_row.emplace(lattice.number(share.site(row * kSide)), seeds[row]).second);
        }
      }
      if (ranks == 1) on_one_rank = seed_of_row;
      BOOST_TEST(seed_of_row.size() * kSide == lattice.points());
      BOOST_TEST((seed_of_row == on_one_rank));
    }
  }
}

BOOST_AUTO_TEST_CASE(shares_past_32_bits_are_exact) {
  for (const int side : {1291, 1626}) {
    const uint64_t plane = uint64_t{1} * side * side;
    uint64_t next = 0;
    for (int rank = 0; rank < 7; ++rank) {
      const LatticeShare share({side, 0.5}, {2 * side, 7, rank});
      BOOST_TEST(share.lattice.number(share.site(0)) == next);
      next += share.count;
      const Vec3<uint32_t> last = share.site(share.count - 1);
      BOOST_TEST(last.x * plane + uint64_t{last.y} * side + last.z == next - 1);
    }
    BOOST_TEST(next == plane * side);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
