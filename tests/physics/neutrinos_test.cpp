#include "libgadget/physics/gravity/long_range_kernels.h"
#include "libgadget/physics/neutrinos/neutrino_density.h"
#include "libgadget/physics/neutrinos/response.h"
#include "libgadget/physics/neutrinos/shells.h"
#include "tests/step/test_run.h"
#include "tests/support.h"

namespace weft {
namespace {

using boost::test_tools::tolerance;
using std::numbers::pi;

constexpr double kZeta3 = 1.2020569031595943;
// k T c today, in eV km/s.
constexpr double kThermalMomentum = 50.4215;
constexpr Units kMegaparsecs{.length_cm = cgs::megaparsec};

Universe universe_with(std::array<double, 3> masses) {
  const Cosmology cosmology{
      .omega_matter = 0.3, .omega_lambda = 0.7, .hubble_param = 0.7, .neutrino_masses = masses};
  return {1, kMegaparsecs, {cosmology, kMegaparsecs}, 1, 1};
}

// With cold matter that grows as a, from `start` to 1. Returns the neutrinos' density at the end.
std::vector<double> grow(LinearResponse& response, double start, int steps, double end = 1) {
  std::vector<double> neutrinos;
  for (int step = 0; step <= steps; ++step) {
    const double a = start * std::pow(end / start, static_cast<double>(step) / steps);
    neutrinos = response.advance(a, std::vector(response.history().wave_numbers.size(), a));
  }
  return neutrinos;
}

// <sin(q x) / (q x)> of a Fermi-Dirac gas, from the series of its distribution in exp(-q).
double free_streaming(double x) {
  const auto term = [&](double n) { return n / ((n * n + x * x) * (n * n + x * x)); };
  double sum = term(201) / 2;
  for (int n = 1; n < 200; n += 2) sum += term(n) - term(n + 1);
  return 4 / (3 * kZeta3) * sum;
}

// Today's density of one neutrino, by midpoints of the integral over the history of all matter.
double integrate_history(const Universe& universe, const History& history, size_t shell,
                         double mass) {
  constexpr int kParts = 40;
  const Background& background = universe.background;
  const Cosmology& cosmology = background.cosmology();
  const double rate = history.wave_numbers[shell] * kThermalMomentum / mass;
  double age = 0;
  double sum = 0;
  for (size_t end = history.log_times.size() - 1; end > 0; --end) {
    const double width = (history.log_times[end] - history.log_times[end - 1]) / kParts;
    for (int part = 0; part < kParts; ++part) {
      const double a = std::exp(history.log_times[end] - (part + 0.5) * width);
      const double interval = width / (a * a * background.hubble(a));
      const double contrast = std::lerp(history.amplitudes[end][shell],
                                        history.amplitudes[end - 1][shell], (part + 0.5) / kParts);
      const double matter = omega_cold(cosmology) + neutrino_density(cosmology, a) * a * a * a;
      const double u = age + interval / 2;
      sum += 1.5e4 * a * matter * contrast * u * free_streaming(rate * u) * interval;
      age += interval;
    }
  }
  return neutrino_density(cosmology, mass, 1) * sum;
}

// This rank's modes, from a function of the three wave numbers.
template <class Mode>
Buffer<Complex> make_modes(Device& device, const Pencils& pencils, Mode mode) {
  const Slabs& slabs = pencils.slabs;
  std::vector<Complex> modes;
  for (int x = 0; x < slabs.size; ++x) {
    for (int y = slabs.first(); y < slabs.first() + slabs.count(); ++y) {
      for (int z = pencils.first_z; z < pencils.first_z + pencils.z_count; ++z) {
        modes.push_back(mode(Vec3<int>{slabs.wave_number(x), slabs.wave_number(y), z}));
      }
    }
  }
  return {device, modes};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(neutrinos)

BOOST_AUTO_TEST_CASE(three_masses_answer_as_the_direct_integral_says) {
  const Universe universe = universe_with({0.02, 0.3, 0.1});
  LinearResponse response(universe, {1e-3, 0.02, 0.2});
  const std::vector<double> neutrinos = grow(response, 0.01, 132);
  for (size_t shell = 0; shell < neutrinos.size(); ++shell) {
    double expected = 0;
    for (const double mass : {0.02, 0.3, 0.1}) {
      expected += integrate_history(universe, response.history(), shell, mass);
    }
    BOOST_TEST(neutrinos[shell] == expected, tolerance(2e-3));
    BOOST_TEST(0.3 * response.history().amplitudes.back()[shell] == 1 + neutrinos[shell],
               tolerance(1e-9));
  }
}

// Their contrast is then the potential times <1 / v^2>, whatever came before.
BOOST_AUTO_TEST_CASE(short_waves_follow_the_potential_with_or_without_the_slow_ones) {
  constexpr double kWaveNumber = 3e4;
  const Universe universe = universe_with({0.1, 0.1, 0.1});
  const double speed = kThermalMomentum / 0.1;
  for (const double cut : {0.0, 2.0}) {
    LinearResponse response(universe, {kWaveNumber});
    response.leave_out_slower_than(cut * speed * 1e5);
    const double inverse_square = std::log1p(std::exp(-cut)) / (1.5 * kZeta3 * speed * speed);
    BOOST_TEST(grow(response, 0.1, 20)[0] / response.mean_density(1) ==
                   1.5e4 * inverse_square / (kWaveNumber * kWaveNumber),
               tolerance(1e-4));
  }
}

// So light that their own gravity does not count, and with no table of the start.
BOOST_AUTO_TEST_CASE(long_waves_follow_the_cold_matter_from_any_start) {
  const Universe universe = universe_with({0, 0, 0.01});
  for (const double a : {0.1, 1.0}) {
    LinearResponse response(universe, {1e-7});
    const double cold = omega_cold(universe.background.cosmology());
    BOOST_TEST(response.advance(a, {cold})[0] / response.mean_density(a) == 1, tolerance(4e-3));
  }
}

BOOST_AUTO_TEST_CASE(a_history_goes_on_exactly_or_on_other_wave_numbers_and_stays_short) {
  const Universe universe = universe_with({0.1, 0.1, 0});
  LinearResponse whole(universe, {0.01, 0.1, 1});
  grow(whole, 0.1, 1000, 0.5);
  const std::vector<double>& times = whole.history().log_times;
  const auto added = times.end() - std::ranges::upper_bound(times, std::log(0.1));
  BOOST_TEST(added < std::log(5) / 0.01);
  LinearResponse same(universe, {0.01, 0.1, 1}, whole.history());
  LinearResponse other(universe, {0.1, 0.3}, whole.history());
  LinearResponse forgetful(universe, {0.1});
  const std::vector<double> expected = grow(whole, 0.5, 2, 0.55);
  BOOST_TEST(grow(same, 0.5, 2, 0.55) == expected);
  BOOST_TEST(grow(other, 0.5, 2, 0.55)[0] == expected[1], tolerance(1e-3));
  BOOST_TEST(std::abs(grow(forgetful, 0.5, 2, 0.55)[0] / expected[1] - 1) > 3e-3);
}

WEFT_DEVICE_TEST(shells_measure_a_known_spectrum_and_interpolate_it) {
  for (const int size : {24, 130}) {
    const int ranks = context.comm.size();
    const Pencils pencils(size, ranks, context.comm.rank(), size == 24 ? ranks : 1);
    const Shells shells(context, pencils);
    // The mean square of a direction's component is 1/3 on any shell of a cubic lattice.
    const Buffer<Complex> modes = make_modes(context.device, pencils, [](Vec3<int> n) {
      const float length = std::max(norm(vec_cast<float>(n)), 1.0F);
      const auto along = vec_cast<float>(n) * (1 / (length * length));
      return Complex{along.y, std::numbers::sqrt2_v<float> * along.z};
    });
    const std::vector<double> amplitudes = shells.amplitudes(modes.view());
    BOOST_TEST(shells.amplitudes(modes.view()) == amplitudes);
    Worst measured;
    for (size_t i = 0; i < amplitudes.size(); ++i) {
      measured.add(amplitudes[i] * shells.wave_numbers()[i] - 1);
    }
    BOOST_TEST(measured.value < 0.02);

    std::vector<double> logarithms;
    for (const double n : shells.wave_numbers()) logarithms.push_back(std::log(n));
    const auto values = context.device.download(shells.interpolate(logarithms).view());
    BOOST_TEST(values.size() == WaveTable::size_for(size * size / 4));
    Worst interpolated;
    for (size_t n2 = 1; n2 < values.size(); ++n2) {
      interpolated.add(values[n2] - std::min(std::log(n2) / 2, logarithms.back()));
    }
    BOOST_TEST(interpolated.value < 1e-5);
  }
}

WEFT_DEVICE_TEST(a_small_table_gives_the_neutrinos_influence_on_any_mesh) {
  Device& device = context.device;
  for (const int size : {24, 512, 16384}) {
    const Shells shells(context, Pencils(size, 1, 0, 1));
    NeutrinoDensity density{shells.wave_numbers(), {}};
    for (const double n : density.wave_numbers) density.ratios.push_back(1 / (1 + n * n / 100));
    Buffer<float> table = shells.interpolate(density.ratios);
    BOOST_TEST(table.size() < 110000U);
    const double squared_fundamental = std::pow(2 * pi / size, 2);
    device.for_each(table.size(),
                    RatiosToInfluence{static_cast<float>(squared_fundamental), 1, table.view()});

    // Three thin pencils at y = 1 stand for the mesh.
    const int strips = size / 8;
    Worst error;
    for (const int strip : {0, strips / 4, strips - 1}) {
      const Pencils own(size, size * strips, strips + strip, strips);
      const InfluenceLayout layout{own, 1, 1};
      const Buffer<float> influence(device, std::vector<float>(layout.size()));
      Buffer<Complex> modes = make_modes(device, own, [](Vec3<int> /*n*/) {
        return Complex{1, 0};
      });
      for_each_row(device, own.slabs,
                   ApplyInfluence<true>{layout, influence.view(), table.view(), modes.view()});
      const std::vector<Complex> found = device.download(modes.view());
      for (int i = 0; i < std::ssize(found); ++i) {
        const double n = norm(vec_cast<double>(
            Vec3<int>{own.slabs.wave_number(i / own.z_count), 1, own.first_z + i % own.z_count}));
        const double x = squared_fundamental * n * n / 4;
        const double unfaded =
            density.ratio(std::min(n, density.wave_numbers.back())) * std::exp(x) / (4 * x);
        error.add(found[i].re / unfaded - std::exp(-x * x * x * x));
      }
    }
    BOOST_TEST(error.value < 1e-5);
  }
}

// At the shorter wave, the mesh carries only 57% of the particles' own force.
WEFT_DEVICE_TEST(a_wave_feels_the_whole_gravity_of_the_neutrinos) {
  constexpr int kSide = 16;
  constexpr double kDisplacement = 1e-3;
  RunPlan plan;
  plan.cosmology = {.omega_matter = 1, .hubble_param = 0.7, .neutrino_masses = {1, 2, 3}};
  for (const int n : {1, 3}) {
    std::vector<Body> bodies;
    std::vector<double> wave;
    for (int i = 0; i < kSide * kSide * kSide; ++i) {
      const Vec3<int> cell{i % kSide, i / kSide % kSide, i / (kSide * kSide)};
      Vec3d place = vec_cast<double>(cell) * (1.0 / kSide);
      wave.push_back(std::sin(2 * pi * n * place.y));
      place.y += kDisplacement * wave.back();
      bodies.push_back({.position = to_position(place, 1), .id = bodies.size()});
    }
    const NeutrinoDensity* density = nullptr;
    plan.overrides = {"MassiveNuLinRespOn=1"};
    TestRun responding(context, bodies, plan, [&](const Setup& setup) {
      Modules modules = make_modules(setup);
      density = setup.shared.find<NeutrinoDensity>();
      return modules;
    });
    plan.overrides = {};
    const auto with = responding.fields();
    const auto without = TestRun(context, bodies, plan).fields();
    // Twice the mean of force times wave, over 4 pi G rho times the displacement.
    double added = 0;
    for (size_t i = 0; i < bodies.size(); ++i) {
      added += 2 * (with[i].force.y - without[i].force.y) * wave[i];
    }
    added /= 4 * pi * kDisplacement * std::pow(kSide, 6);
    const double ratio = density->ratio(2 * pi * n / TestRun::kBox);
    BOOST_TEST(ratio > 0.05);
    BOOST_TEST(added == ratio, tolerance(0.01));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
