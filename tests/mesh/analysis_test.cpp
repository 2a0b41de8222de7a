#include <complex>
#include <numbers>
#include <numeric>
#include <random>

#include "libgadget/mesh/census.h"
#include "libgadget/mesh/multipoles.h"
#include "libgadget/mesh/projection.h"
#include "libgadget/mesh/spectrum.h"
#include "tests/io/fixtures.h"

namespace weft {
namespace {

using std::numbers::pi;

// Known to all ranks.
struct Points {
  std::vector<Position> position;
  std::vector<float> mass;

  double total() const { return std::reduce(mass.begin(), mass.end(), 0.0); }
};

// Spread over the share `extent` of each side.
Points random_points(size_t count, Vec3d extent, uint32_t seed) {
  std::mt19937 random(seed);
  const auto draw = [&](double share) {
    return static_cast<uint32_t>(static_cast<double>(random()) * share);
  };
  Points points;
  for (size_t i = 0; i < count; ++i) {
    points.position.push_back({draw(extent.x), draw(extent.y), draw(extent.z)});
    points.mass.push_back(static_cast<float>(1 + random() % 3));
  }
  return points;
}

// The last of several ranks gets nothing.
template <class T>
Buffer<T> share_of(Context& context, const std::vector<T>& values) {
  const int holders = std::max(context.comm.size() - 1, 1);
  std::vector<T> own;
  for (size_t i = 0; i < values.size(); ++i) {
    if (static_cast<int>(i % holders) == context.comm.rank()) own.push_back(values[i]);
  }
  return {context.device, own};
}

struct Share {
  Share(Context& context, const Points& points)
      : position(share_of(context, points.position)), mass(share_of(context, points.mass)) {
    view.position = position.view();
    view.mass = mass.view();
  }

  Buffer<Position> position;
  Buffer<float> mass;
  ParticleView view{};
};

std::complex<double> direct_mode(const Points& points, Vec3d n) {
  std::complex<double> sum;
  for (size_t i = 0; i < points.mass.size(); ++i) {
    sum +=
        std::polar<double>(points.mass[i], -2 * pi * dot(n, to_coordinates(points.position[i], 1)));
  }
  return sum / points.total();
}

Shell direct_shell(const Points& first, const Points& second, int shell, int sight) {
  Shell sums{};
  const int side = 2 * shell + 1;
  for (int i = 0; i < side * side * side; ++i) {
    const auto n = vec_cast<double>(
        Vec3<int>{i / side / side - shell, i / side % side - shell, i % side - shell});
    if (static_cast<int>(norm(n)) != shell) continue;
    const double power = std::real(direct_mode(first, n) * std::conj(direct_mode(second, n)));
    ++sums.modes;
    sums.wave_number += norm(n);
    for (int order = 0; order < 3; ++order) {
      sums.power[order] += (4 * order + 1) * power * std::legendre(2 * order, n[sight] / norm(n));
    }
  }
  sums.wave_number /= static_cast<double>(sums.modes);
  for (double& power : sums.power) power /= static_cast<double>(sums.modes);
  return sums;
}

std::vector<double> picture_of(Context& context, const Frame& frame, const Points& points,
                               float smoothing) {
  const Share share(context, points);
  const Buffer<float> lengths = share_of(context, std::vector(points.mass.size(), smoothing));
  return project(context, frame, share.position.view(), lengths.view(), share.mass.view());
}

constexpr Position kMiddle{1U << 31, 1U << 31, 1U << 31};

}  // namespace

BOOST_AUTO_TEST_SUITE(analysis)

WEFT_DEVICE_TEST(cross_multipoles_equal_direct_sums) {
  const Points first = random_points(60, {0.1, 0.3, 0.2}, 1);
  const Points second = random_points(40, {0.2, 0.3, 0.1}, 2);
  MeshFft fft(context, 28, context.comm.size());
  MassMesh a = corrected_modes(context, fft, Share(context, first).view, first.total(), true);
  MassMesh b = corrected_modes(context, fft, Share(context, second).view, second.total(), true);
  for (int sight = 0; sight < 3; ++sight) {
    const auto shells = measure_multipoles(context, fft.pencils(), a.modes(), b.modes(), 0, sight);
    BOOST_REQUIRE_EQUAL(shells.size(), 13);
    for (int shell = 1; shell <= 5; ++shell) {
      const Shell direct = direct_shell(first, second, shell, sight);
      BOOST_TEST(shells[shell - 1].modes == direct.modes);
      BOOST_CHECK_CLOSE(shells[shell - 1].wave_number, direct.wave_number, 1e-9);
      for (int order = 0; order < 3; ++order) {
        BOOST_CHECK_SMALL(shells[shell - 1].power[order] - direct.power[order], 1e-4);
      }
    }
  }
}

WEFT_DEVICE_TEST(interlacing_holds_up_to_the_nyquist_frequency) {
  const Points points = random_points(300, {1, 1, 1}, 3);
  const double direct = direct_shell(points, points, 7, 2).power[0];
  MeshFft fft(context, 16);
  const auto last_shell = [&](bool interlaced, double noise) {
    MassMesh mesh =
        corrected_modes(context, fft, Share(context, points).view, points.total(), interlaced);
    return measure_multipoles(context, fft.pencils(), mesh.modes(), mesh.modes(), noise, 2)
        .back()
        .power[0];
  };
  BOOST_CHECK_CLOSE(last_shell(true, 0), direct, 0.5);
  BOOST_TEST(last_shell(false, 0) > 1.05 * direct);
  BOOST_CHECK_CLOSE(last_shell(true, direct / 2), direct / 2, 1);
}

// It has fewer sets of bins. One thin pencil at y = 0 stands for it.
WEFT_DEVICE_TEST(the_spectra_of_a_large_mesh_count_each_mode_once) {
  constexpr int kSize = 6000;
  constexpr int kStrips = 500;
  Context alone{context.device, Communicator(MPI_COMM_SELF), context.log};
  const Pencils own(kSize, kSize * kStrips, 0, kStrips);
  const Buffer<Complex> modes(context.device, std::vector<Complex>(own.modes(), {1, 0}));
  // Of each shell, without the mean.
  Counts expected(kSize / 2);
  for (int x = 0; x < kSize; ++x) {
    for (int z = x == 0 ? 1 : 0; z < own.z_count; ++z) {
      const auto shell = static_cast<size_t>(std::hypot(own.slabs.wave_number(x), z));
      if (shell < expected.size()) expected[shell] += z == 0 ? 1 : 2;
    }
  }
  Counts in_shells{0};
  for (const Shell& shell : measure_multipoles(alone, own, modes.view(), modes.view(), 0, 2)) {
    in_shells.push_back(shell.modes);
  }
  BOOST_TEST(in_shells == expected);
  uint64_t in_bins = 0;
  for (const SpectrumBin& bin : measure_spectrum(alone, own, modes.view(), 1)) in_bins += bin.modes;
  BOOST_TEST(in_bins == total(expected));
}

WEFT_DEVICE_TEST(the_shift_to_redshift_space_wraps) {
  Particles particles(context.device);
  particles.append(ParticleType::dark_matter, 1);
  const Buffer<Vec3f> momentum(context.device, {Vec3f{5, -2, 7}});
  context.device.copy(particles.view().momentum, momentum.view());
  shift_along_sight(context.device, particles.view(), 1, 0.125);
  BOOST_TEST((context.device.read(particles.view().position, 0) == Position{0, 3U << 30, 0}));
}

WEFT_DEVICE_TEST(a_map_of_the_box_keeps_all_mass) {
  Points points = random_points(200, {1, 1, 1}, 4);
  points.position[0] = {};
  points.position[1] = {~0U, ~0U, ~0U};
  for (const float smoothing : {0.0F, 0.01F, 0.2F, 5.0F}) {
    const auto image = picture_of(context, {kMiddle, 2, 1, 1, 24}, points, smoothing);
    BOOST_CHECK_CLOSE(std::reduce(image.begin(), image.end()), points.total(), 1e-3);
  }
}

WEFT_DEVICE_TEST(a_blot_has_the_centre_and_variance_of_its_spline) {
  constexpr int kPixels = 100;
  // The frame lies across a corner of the box, and the second point is behind it.
  const Points points{{to_position({0.03, 0.9, 0.98}, 1), to_position({0, 0.11, 0}, 1)}, {2, 5}};
  const auto image = picture_of(context, {{}, 1, 0.25, 0.21, kPixels}, points, 0.05F);
  double mass = 0;
  double z = 0;
  double x = 0;
  double x_variance = 0;
  const auto place = [](int pixel) { return ((pixel + 0.5) / kPixels - 0.5) * 0.25; };
  for (int i = 0; i < kPixels * kPixels; ++i) {
    mass += image[i];
    z += image[i] / 2 * place(i % kPixels);
    x += image[i] / 2 * place(i / kPixels);
    x_variance += image[i] / 2 * std::pow(place(i / kPixels) - 0.03, 2);
  }
  BOOST_CHECK_CLOSE(mass, 2, 1e-3);
  BOOST_CHECK_CLOSE(z, -0.02, 1e-2);
  BOOST_CHECK_CLOSE(x, 0.03, 1e-2);
  BOOST_CHECK_CLOSE(x_variance, 0.075 * 0.05 * 0.05, 1);
}

WEFT_DEVICE_TEST(smoothing_follows_the_local_spacing) {
  // A lattice of spacing 1/16 that fills half of the box.
  Points points;
  for (uint32_t i = 0; i < 8 * 16 * 16; ++i) {
    points.position.push_back({(i / 256) << 28, (i / 16 % 16) << 28, (i % 16) << 28});
    points.mass.push_back(3);
  }
  const Share share(context, points);
  const auto positions = context.device.download(share.position.view());
  const auto lengths = context.device.download(estimate_smoothing(context, share.view, 16).view());
  for (size_t i = 0; i < lengths.size(); ++i) {
    const uint32_t plane = positions[i].x >> 28;
    if (plane == 4) BOOST_CHECK_CLOSE(lengths[i], 1.8 / 16, 1e-3);
    if (plane == 0) BOOST_TEST(lengths[i] > 1.05 * 1.8 / 16);
  }
}

WEFT_DEVICE_TEST(the_census_covers_all_ranks) {
  Particles particles(context.device);
  add_samples(particles, ParticleType::star, 1, context.comm.is_root() ? 4 : 0);
  add_samples(particles, ParticleType::star, 5,
              context.comm.rank() + 1 == context.comm.size() ? 2 : 0);
  const Census census = take_census(context, particles.view());
  BOOST_TEST(census.mass == 2 + 3 + 4 + 5 + 6 + 7);
  BOOST_CHECK_CLOSE(census.shot_noise(), 139.0 / 27 / 27, 1e-9);
  BOOST_TEST((census.lightest == 2 && census.heaviest == 7));
  BOOST_TEST((census.lowest_id == 1 && census.highest_id == 6));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
