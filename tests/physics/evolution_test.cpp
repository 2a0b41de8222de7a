#include "tests/physics/ewald.h"
#include "tests/support.h"

namespace weft {
namespace {

using std::numbers::pi;

std::vector<Body> lattice(Vec3<int> sides) {
  std::vector<Body> bodies;
  for (int i = 0; i < sides.x * sides.y * sides.z; ++i) {
    const Vec3<int> site{i / sides.z / sides.y, i / sides.z % sides.y, i % sides.z};
    const Vec3d place{(site.x + 0.5) / sides.x, (site.y + 0.5) / sides.y, (site.z + 0.5) / sides.z};
    bodies.push_back({.position = to_position(place, 1), .id = bodies.size()});
  }
  return bodies;
}

// The longitudinal displacement whose density contrast has an amplitude of 1.
Vec3d displacement(Vec3d wave, const Body& site) {
  return wave * (std::sin(2 * pi * dot(wave, to_coordinates(site.position, 1))) /
                 (2 * pi * dot(wave, wave)));
}

std::vector<Body> displaced(std::vector<Body> bodies, Vec3d wave, double contrast,
                            double momentum_per_displacement) {
  for (Body& body : bodies) {
    const Vec3d shift = displacement(wave, body) * contrast;
    body.position += to_position(shift, 1);
    body.momentum = vec_cast<float>(shift * momentum_per_displacement);
  }
  return bodies;
}

// The force on a wave of this lattice over that on a fluid's (Marcos et al. 2006, PRD 73, 103507).
double lattice_response(const std::vector<Body>& sites, Vec3d wave) {
  constexpr double kContrast = 2e-3;
  const auto bodies = displaced(sites, wave, kContrast, 0);
  const Ewald ewald(bodies, 1e-3);
  double work = 0;
  double squares = 0;
  for (size_t i = 0; i < sites.size(); i += 259) {
    const Vec3d shift = offset_between(bodies[i].position, sites[i].position);
    work += dot(shift, ewald.at(bodies[i]).force);
    squares += dot(shift, shift);
  }
  return work / squares / (4 * pi * static_cast<double>(sites.size()));
}

// Comoving motion by fourth-order Runge-Kutta in ln a. `forces` lacks the factors of a.
using Vectors = std::vector<Vec3d>;
struct Motion {
  Vectors position;
  Vectors momentum;
};

template <class Forces>
Motion integrate(Motion now, const RunPlan& plan, int steps, Forces forces) {
  const Background background(plan.cosmology, {});
  const double step = std::log(plan.end / plan.start) / steps;
  for (int n = 0; n < steps; ++n) {
    Motion trial = now;
    Motion next = now;
    constexpr double kTimes[] = {0, 0.5, 0.5, 1, 0};
    for (int stage = 0; stage < 4; ++stage) {
      const double a = plan.start * std::exp((n + kTimes[stage]) * step);
      const double duration = step / background.hubble(a);
      const double weight = stage % 3 == 0 ? 1.0 / 6 : 1.0 / 3;
      const Vectors force = forces(trial.position);
      for (size_t i = 0; i < force.size(); ++i) {
        const Vec3d drift = trial.momentum[i] * (duration / (a * a));
        const Vec3d kick = force[i] * (duration / a);
        next.position[i] += drift * weight;
        next.momentum[i] += kick * weight;
        trial.position[i] = now.position[i] + drift * kTimes[stage + 1];
        trial.momentum[i] = now.momentum[i] + kick * kTimes[stage + 1];
      }
    }
    now = next;
  }
  return now;
}

BOOST_AUTO_TEST_SUITE(evolution)

WEFT_DEVICE_TEST(a_long_wave_grows_as_linear_theory_says) {
  constexpr double kContrast = 3e-4;
  const RunPlan plan{.start = 0.01,
                     .cosmology = {.omega_matter = 0.3, .omega_lambda = 0.7, .hubble_param = 0.7}};
  const Background background(plan.cosmology, {});
  const double rate =
      plan.start * plan.start * background.hubble(plan.start) * background.growth_rate(plan.start);
  const auto sites = lattice({32, 32, 32});
  for (const Vec3d wave : {Vec3d{1, 0, 0}, Vec3d{1, -1, 1}}) {
    TestRun run(context, displaced(sites, wave, kContrast, rate), plan);
    run.evolve();
    double overlap = 0;
    double squares = 0;
    for (const Body& body : run.bodies()) {
      const Vec3d start = displacement(wave, sites[body.id]) * kContrast;
      overlap += dot(start, offset_between(body.position, sites[body.id].position));
      squares += dot(start, start);
    }
    const double pull = 1.5 * plan.cosmology.omega_matter * std::pow(Units().hubble(), 2) *
                        lattice_response(sites, wave);
    const Motion theory = integrate({{{1, 0, 0}}, {{rate, 0, 0}}}, plan, 500,
                                    [&](const Vectors& at) { return Vectors{at[0] * pull}; });
    const double error = overlap / squares / theory.position[0].x - 1;
    BOOST_TEST_MESSAGE("growth error " << error);
    BOOST_TEST(std::abs(error) < 1e-3);
  }
}

// The planes are dense enough to act as sheets, for which Zel'dovich's solution is exact. They
// would cross at a = 1.
WEFT_DEVICE_TEST(a_pancake_follows_zeldovich) {
  const RunPlan plan{.start = 0.1, .end = 0.5};
  const auto sites = lattice({16, 32, 32});
  const auto solution = [&](double a) {
    return displaced(sites, {1, 0, 0}, a, Units().hubble() * std::sqrt(a));
  };
  TestRun run(context, solution(plan.start), plan);
  run.evolve();
  const auto exact = solution(plan.end);
  const double amplitude = plan.end / (2 * pi);
  Worst position;
  Worst momentum;
  for (const Body& body : run.bodies()) {
    position.add(norm(offset_between(body.position, exact[body.id].position)) / amplitude);
    momentum.add(norm(body.momentum - exact[body.id].momentum) /
                 (amplitude * Units().hubble() * std::sqrt(plan.end)));
  }
  BOOST_TEST_MESSAGE("pancake errors " << position.value << ", " << momentum.value);
  BOOST_TEST(position.value < 3e-3);
  BOOST_TEST(momentum.value < 1e-2);
}

WEFT_DEVICE_TEST(momentum_is_conserved_across_time_bins) {
  // A knot needs far shorter steps than the rest, so even a GPU keeps their bins apart.
  auto bodies = clustered_bodies(kManyPoints, 1, 0.2);
  Draws draws(2);
  for (size_t i = 0; i < 400; ++i) bodies[i].position = draws.in_clump({}, 0.003);
  // Only the tree's errors are not mutual, so the net momentum follows its tolerance. It is a share
  // of the summed impulses, which are several times the momenta that they leave.
  for (const auto& [tolerance, limit] : {std::pair{"0.002", 1e-3}, {"1e-6", 1e-5}}) {
    const RunPlan plan{
        .start = 0.97,
        .overrides = {"GravitySoftening=0.02", std::string("ErrTolForceAcc=") + tolerance}};
    TestRun run(context, bodies, plan);
    const auto fields = run.fields();
    const StepReport report = run.evolve();
    BOOST_TEST(report.deepest_level >= 4);
    BOOST_TEST(report.particle_steps < report.moments * bodies.size() / 2);
    const double kick = run.gravity() * 2 * (1 - std::sqrt(plan.start)) / Units().hubble();
    Vec3d sum;
    double impulses = 0;
    for (const Body& body : run.bodies()) {
      sum += vec_cast<double>(body.momentum) * body.mass;
      impulses += body.mass * norm(fields[body.id].force) * kick;
    }
    BOOST_TEST_MESSAGE("momentum error " << norm(sum) / impulses);
    BOOST_TEST(norm(sum) / impulses < limit);
  }
}

// An eccentric binary in mid-box, where domains meet, with massless satellites on longer steps.
WEFT_DEVICE_TEST(a_tight_binary_follows_a_direct_integration) {
  constexpr double kSeparation = 1e-3;
  const double gravity = 3 * std::pow(Units().hubble(), 2) / (8 * pi);
  const double speed = std::sqrt(gravity / kSeparation);
  const RunPlan plan{.start = std::exp(-8 * kSeparation / speed * Units().hubble()),
                     .overrides = {"GravitySoftening=1e-4"}};
  Motion start{{{0.25 * kSeparation, 0, 0}, {-0.75 * kSeparation, 0, 0}},
               {{0, 0.2 * speed, 0}, {0, -0.6 * speed, 0}}};
  Draws draws(3);
  while (start.position.size() < 512) {
    const double radius = 5 * kSeparation * std::pow(20, draws.uniform());
    start.position.push_back(draws.direction() * radius);
    start.momentum.push_back(draws.direction() * (0.3 * std::sqrt(gravity / radius)));
  }
  const Vec3d middle{0.5, 0.5, 0.5};
  std::vector<Body> bodies;
  for (size_t i = 0; i < start.position.size(); ++i) {
    bodies.push_back(
        {to_position(start.position[i] + middle, 1), vec_cast<float>(start.momentum[i]), 0, i});
  }
  bodies[0].mass = 0.75;
  bodies[1].mass = 0.25;

  TestRun run(context, bodies, plan);
  const StepReport report = run.evolve();
  BOOST_TEST(report.deepest_level >= 8);
  // A GPU finds it cheaper to keep so few in one bin.
  if (!context.device.is_gpu())
    BOOST_TEST(report.particle_steps < report.moments * bodies.size() / 2);
  const Motion exact = integrate(start, plan, 500, [&](const Vectors& at) {
    Vectors force(at.size());
    for (size_t i = 0; i < at.size(); ++i) {
      for (const size_t j : {0, 1}) {
        const Vec3d offset = at[j] - at[i];
        const double r = norm(offset);
        // Less the mean density's pull; the images' is of higher order.
        if (i != j)
          force[i] += offset * (gravity * bodies[j].mass * (1 / (r * r * r) - 4 * pi / 3));
      }
    }
    return force;
  });
  Worst position;
  Worst kick;
  for (const Body& body : run.bodies()) {
    const size_t i = body.id;
    position.add(norm(to_coordinates(body.position, 1) - middle - exact.position[i]) / kSeparation);
    kick.add(norm(vec_cast<double>(body.momentum) - exact.momentum[i]) /
             norm(exact.momentum[i] - start.momentum[i]));
  }
  BOOST_TEST_MESSAGE("binary errors " << position.value << ", " << kick.value << " in "
                                      << report.moments);
  BOOST_TEST(position.value < 1e-2);
  BOOST_TEST(kick.value < 1e-2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
