#include <bit>
#include <limits>

#include "tests/step/test_run.h"
#include "tests/support.h"

namespace weft {
namespace {

// Checks each step on the way.
std::vector<double> outputs_met(Timeline timeline, double longest) {
  std::vector<double> outputs;
  bool is_sound = true;
  for (int step = 0; step < 10000; ++step) {
    const double before = timeline.time();
    if (timeline.at_output()) outputs.push_back(before);
    if (timeline.finished()) break;
    const double length = timeline.advance(longest).length;
    is_sound &= timeline.time() > before && length > 0 && length <= longest &&
                std::abs(std::log(timeline.time() / before) - length) < 1e-14;
  }
  BOOST_TEST(is_sound);
  return outputs;
}

// As cheapest_levels states it.
double cost_of(const std::vector<uint64_t>& requests, const std::vector<int>& new_level,
               double overhead) {
  double cost = 0;
  double steps_above = 0;
  for (int bin = 0; bin < std::ssize(requests); ++bin) {
    uint64_t own = 0;
    uint64_t members = 0;
    for (size_t level = 0; level < requests.size(); ++level) {
      own += new_level[level] == bin ? requests[level] : 0;
      members += new_level[level] >= bin ? requests[level] : 0;
    }
    if (own == 0) continue;
    cost += (static_cast<double>(members) + overhead) * (std::ldexp(1, bin) + steps_above);
    steps_above = std::ldexp(1, bin);
  }
  return cost;
}

// Asks for one level for one particle at the start, and for nothing afterwards.
class DiveOnce final : public Module {
 public:
  static constexpr uint64_t kId = 5;

  DiveOnce(Device& device, int level, std::vector<uint64_t>& ticks)
      : device_(&device), level_(level), ticks_(&ticks) {}

  void close_steps(const Step& step) override { ticks_->push_back(step.tick); }
  void request_levels(const Step& step) override {
    if (step.tick > 0) return;
    auto tags = device_->download(step.particles.tag);
    const auto ids = device_->download(step.particles.id);
    for (size_t row = 0; row < ids.size(); ++row) {
      if (ids[row] == kId) tags[row].level = level_;
    }
    upload(*device_, step.particles.tag, tags);
  }

 private:
  Device* device_;
  int level_;
  std::vector<uint64_t>* ticks_;
};

auto dive_once(int level, std::vector<uint64_t>& ticks) {
  return [level, &ticks](const Setup& setup) {
    Modules modules;
    modules.push_back(std::make_unique<DiveOnce>(setup.context.device, level, ticks));
    return modules;
  };
}

auto names_particle(uint64_t id) {
  return [id](const std::runtime_error& error) {
    return std::string(error.what()).find(fmt::format("particle {} ", id)) != std::string::npos;
  };
}

BOOST_AUTO_TEST_SUITE(steps)

BOOST_AUTO_TEST_CASE(outputs_are_sorted_merged_and_dropped) {
  const Timeline timeline(0.1, 0.8,
                          {0.5, 2, 0.2, 0.5, 0.05, 0.2 + 1e-12, 0.8 - 1e-12, 0.8 + 1e-12});
  BOOST_TEST(outputs_met(timeline, 0.035) == std::vector({0.2, 0.5, 0.8}));
  BOOST_TEST(timeline.dropped_outputs() == std::vector({0.05, 2.0}));
  BOOST_TEST(outputs_met({0.5, 0.5, {}}, 0.035) == std::vector({0.5}));
}

BOOST_AUTO_TEST_CASE(thousands_of_outputs_are_met_exactly) {
  std::vector<double> outputs;
  for (int i = 30; i <= 2100; ++i) outputs.push_back(i / 2100.0);
  BOOST_TEST((outputs_met({0.01, 1, outputs}, 0.01) == outputs));
}

BOOST_AUTO_TEST_CASE(a_start_that_exp_and_log_do_not_restore_is_met) {
  for (const double redshift : {10, 40, 60}) {
    const double a = 1 / (1 + redshift);
    BOOST_TEST(outputs_met({a, 1, {std::exp(std::log(a))}}, 0.035) == std::vector({a, 1.0}));
  }
}

BOOST_AUTO_TEST_CASE(no_choice_of_bins_is_cheaper) {
  constexpr int kLevels = 8;
  Draws draws(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<uint64_t> requests(kLevels);
    for (uint64_t& count : requests) count = uint64_t{draws.word() % 3} << draws.word() % 20;
    const double overhead = trial % 2 == 0 ? 100 : 20000;
    double least = std::numeric_limits<double>::infinity();
    for (unsigned bins = 1U << (kLevels - 1); bins < 1U << kLevels; ++bins) {
      std::vector<int> choice(kLevels);
      for (int i = 0; i < kLevels; ++i) choice[i] = i + std::countr_zero(bins >> i);
      least = std::min(least, cost_of(requests, choice, overhead));
    }
    const auto chosen = cheapest_levels(requests, overhead);
    BOOST_TEST(cost_of(requests, chosen, overhead) == least);
    for (int i = 0; i < kLevels; ++i) BOOST_TEST((requests[i] == 0 || chosen[i] >= i));
  }
}

WEFT_DEVICE_TEST(the_deepest_steps_double_exactly_and_add_up) {
  const RunPlan plan{.start = 0.97, .end = 1};
  auto bodies = clustered_bodies(50, 1);
  for (Body& body : bodies) body.momentum = {body.mass, -0.3F, 0};
  const double drift = 2 * (1 / std::sqrt(plan.start) - 1) / Units().hubble();
  for (const int level : {30, 31, 32, 33, kDeepestLevel}) {
    std::vector<uint64_t> ticks;
    TestRun run(context, bodies, plan, dive_once(level, ticks));
    BOOST_TEST(run.evolve().deepest_level == level);
    std::vector<uint64_t> expected;
    for (int up = level; up >= 0; --up) expected.push_back(uint64_t{1} << (kDeepestLevel - up));
    BOOST_TEST((ticks == expected), "level " << level);
    Worst error;
    for (const Body& body : run.bodies()) {
      const Body& start = bodies[body.id];
      const Vec3d moved = vec_cast<double>(start.momentum) * drift;
      error.add(norm(offset_between(body.position, start.position + to_position(moved, 1))));
    }
    BOOST_TEST(error.value < 1e-6 * drift);
  }
}

WEFT_DEVICE_TEST(too_short_a_step_stops_with_the_particles_id) {
  std::vector<uint64_t> ticks;
  TestRun run(context, clustered_bodies(50, 1), {.start = 0.97},
              dive_once(kDeepestLevel + 1, ticks));
  BOOST_CHECK_EXCEPTION(run.evolve(), std::runtime_error, names_particle(DiveOnce::kId));
}

WEFT_DEVICE_TEST(a_force_that_is_not_a_number_stops_with_the_particles_id) {
  constexpr uint32_t kHalf = 1U << 31;
  const std::vector<Body> bodies{{.position = {0, 0, kHalf}, .id = 0},
                                 {.position = {kHalf, 0, 0}, .mass = NAN, .id = 1},
                                 {.position = {0, kHalf, 0}, .id = 2}};
  TestRun run(context, bodies, {.start = 0.97});
  BOOST_CHECK_EXCEPTION(run.evolve(), std::runtime_error, names_particle(1));
}

WEFT_DEVICE_TEST(a_particle_at_rest_takes_the_longest_step) {
  TestRun run(context, {Body{}}, {.start = std::exp(-0.1)});
  BOOST_TEST(run.evolve().moments == 3U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
