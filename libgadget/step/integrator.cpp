#include "libgadget/step/integrator.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "libgadget/core/random.h"
#include "libgadget/step/kernels.h"

namespace weft {

ParamTable integrator_parameters() {
  static constexpr ParamSpec kTable[] = {
      {"MaxSizeTimestep", ParamType::real, "0.035", "ln a",
       "Longest step; a time if nothing expands.", kPositive},
      {"MinSizeTimestep", ParamType::real, "0", "ln a",
       "Shortest step; a particle that needs less takes this one, and loses accuracy.",
       kNotNegative},
      {"RandomSeed", ParamType::integer, "42", "", "Seed of the run's random numbers."},
      {"RandomParticleOffset", ParamType::real, "8", "",
       "0 keeps tree and mesh in one place. Any other value moves them to a random place in the "
       "box "
       "at each long step, so that force errors do not add up.",
       kNotNegative},
  };
  return kTable;
}

Integrator::Integrator(const Setup& setup, Modules modules, Timeline timeline)
    : context_(&setup.context),
      universe_(&setup.universe),
      particles_(&setup.particles),
      modules_(std::move(modules)),
      timeline_(std::move(timeline)),
      domain_(setup.context),
      hierarchy_(setup.context, setup.particles),
      work_(setup.particles.base().add_column<uint32_t>("work")),
      jumps_(setup.shared.find<Jumps>()),
      longest_step_(setup.params.real("MaxSizeTimestep")),
      shortest_step_(setup.params.real("MinSizeTimestep")),
      seed_(setup.params.integer("RandomSeed")),
      shifts_box_(setup.params.real("RandomParticleOffset") > 0) {
  if (shortest_step_ > longest_step_) {
    setup.params.refuse("MinSizeTimestep", "must not exceed MaxSizeTimestep");
  }
  if (!universe_->expands) {
    timeline_.stop_expansion();
  } else if (longest_step_ > 1) {
    setup.params.refuse("MaxSizeTimestep", "must not exceed 1");
  }
}

double Integrator::scale_factor() const {
  if (!universe_->expands) return 1;
  const bool on_timeline = tick_ == kTicksPerLongStep || long_step_.length == 0;
  return on_timeline ? timeline_.time() : std::exp(long_step_.at(tick_));
}

Step Integrator::step() {
  const auto bins = hierarchy_.active_at(tick_);
  const double drift = universe_->drift_factor(long_step_, 0, tick_ % kTicksPerLongStep);
  const double jumped = jumps_ != nullptr && drift > 0 ? jumps_->farthest : 0;
  return {.domain = domain_,
          .long_step = long_step_,
          .tick = tick_,
          .scale_factor = scale_factor(),
          .bins = bins,
          .particles = particles_->view(bins.empty() ? IndexList() : bins.front().members),
          .work = particles_->base()[work_],
          .shift = shift_,
          .strayed = jumped + fastest_momentum_ * drift * kQuantaPerBox / universe_->box,
          .output = output_,
          .source_ticks = tick_ > 0 && tick_ % source_ticks_ == 0 ? source_ticks_ : 0};
}

void Integrator::call(void (Module::*hook)(const Step&)) {
  for (const auto& module : modules_) (*module.*hook)(step());
}

Position Integrator::draw_shift() const {
  if (!shifts_box_) return {};
  const auto words = random_words(seed_, std::bit_cast<uint64_t>(timeline_.time()));
  return {words[0], words[1], words[2]};
}

void Integrator::synchronize(Output output) {
  arrange(output);
  // Forces and outputs never see garbage at a full step.
  if (apply_sources()) sort();
  call(&Module::compute_forces);
  if (tick_ > 0) call(&Module::close_steps);
}

void Integrator::find_all_forces(Output output) {
  arrange(output);
  call(&Module::compute_forces);
}

void Integrator::arrange(Output output) {
  output_ = output;
  shift_ = draw_shift();
  domain_.rebalance(particles_->view(), particles_->base()[work_]);
  domain_.exchange(*particles_);
  sort();
  context_->device.zero(particles_->base()[work_]);
}

void Integrator::sort() {
  particles_->sort(shift_);
  hierarchy_.relist();
}

bool Integrator::apply_sources() {
  if (step().source_ticks == 0) return false;
  bool changed = false;
  for (const auto& module : modules_) {
    module->apply_sources(step());
    if (!particles_->has_open_queues()) continue;
    const Phase phase(context_->device, "births");
    const Particles::Changes changes = particles_->close_queues();
    const Counts counts = context_->comm.sum(Counts{changes.born.size(), changes.removed.size()});
    if (total(counts) == 0) continue;
    changed = true;
    // The newborn are on their parents' levels, and the removed stay listed without mass.
    if (counts[0] > 0) hierarchy_.relist();
    for (const auto& other : modules_) other->adopt_newborn(step(), changes);
  }
  return changed;
}

StepReport Integrator::advance() {
  begin_long_step();
  StepReport report{.length = long_step_.length};
  for (bool is_short = true; is_short;) {
    is_short = drift_to_next_moment();
    ++report.moments;
    if (const auto bins = hierarchy_.active_at(tick_); !bins.empty()) {
      report.particle_steps += bins.front().global_count;
    }
    report.deepest_level = std::max(report.deepest_level, hierarchy_.deepest_level());
    if (is_short) take_short_step();
  }
  for (const auto& module : modules_) module->add_own_steps(report);
  return report;
}

void Integrator::begin_long_step() {
  output_ = Output::none;
  double longest = longest_step_;
  double longest_source = longest_step_;
  for (const auto& module : modules_) {
    longest = std::min(longest, module->limit_long_step(step()));
    longest_source = std::min(longest_source, module->limit_source_step(step()));
  }
  long_step_ = timeline_.advance(std::max(longest, shortest_step_));
  constexpr int kDeepestSourceLevel = 20;
  const int level_limit = std::min(long_step_.level_limit(shortest_step_), kDeepestSourceLevel);
  int level = 0;
  while (level < level_limit && long_step_.span(ticks_of_level(level)) > longest_source * 1.001)
    ++level;
  source_ticks_ = ticks_of_level(level);
  tick_ = 0;
  fastest_momentum_ = 0;
  open_steps();
}

uint64_t Integrator::next_module_tick() const {
  uint64_t next = kTicksPerLongStep;
  for (const auto& module : modules_) next = std::min(next, module->next_own_tick());
  return next;
}

bool Integrator::drift_to_next_moment() {
  const Phase phase(context_->device, "drift and kick");
  const uint64_t shortest = std::min(ticks_of_level(hierarchy_.deepest_level()), source_ticks_);
  tick_ = std::min((tick_ / shortest + 1) * shortest, next_module_tick());
  Drift drift{step().particles, {}};
  for (const TimeBin& bin : hierarchy_.active_at(tick_)) {
    const uint64_t ticks = ticks_of_level(bin.level);
    drift.quanta_per_momentum[bin.level] = static_cast<float>(
        universe_->drift_factor(long_step_, tick_ - ticks, ticks) * kQuantaPerBox / universe_->box);
  }
  context_->device.for_each(drift.particles.active.size(), drift);
  return tick_ < kTicksPerLongStep;
}

void Integrator::take_short_step() {
  apply_sources();
  call(&Module::compute_forces);
  call(&Module::close_steps);
  open_steps();
}

void Integrator::open_steps() {
  if (!hierarchy_.active_at(tick_).empty()) {
    const Phase phase(context_->device, "time steps");
    hierarchy_.reset_levels(tick_);
    call(&Module::request_levels);
    hierarchy_.settle_levels(tick_,
                             std::min(long_step_.level_limit(shortest_step_), kInvalidLevel - 1));
  }
  call(&Module::open_steps);
  if (context_->comm.size() > 1) {
    const Phase phase(context_->device, "communication");
    // Sources may have kicked any particle.
    const ParticleView moving = step().source_ticks > 0 ? particles_->view() : step().particles;
    double fastest =
        std::sqrt(context_->device.reduce(moving.active.size(), SumMotion{moving}).fastest_squared);
    for (const auto& module : modules_) fastest = std::max(fastest, module->fastest_kicked());
    fastest_momentum_ = std::max(fastest_momentum_, context_->comm.max(fastest));
  }
}

std::vector<SnapshotField> Integrator::snapshot_fields() {
  std::vector<SnapshotField> fields;
  for (const auto& module : modules_) module->add_snapshot_fields(step(), fields);
  return fields;
}

void Integrator::write_tables(const std::filesystem::path& folder, int number) {
  for (const auto& module : modules_) module->write_tables(step(), folder, number);
}

void Integrator::open_files(const std::filesystem::path& folder) {
  for (const auto& module : modules_) module->open_files(folder, timeline_.time());
}

void Integrator::flush_files(bool durable) {
  for (const auto& module : modules_) module->flush_files(durable);
}

RestartState Integrator::save_state() const {
  RestartState state{{"timeline", timeline_.place()},
                     {"source_ticks", {static_cast<double>(source_ticks_)}},
                     {"long_step", {long_step_.begin, long_step_.length}}};
  for (const auto& module : modules_) module->save_state(state);
  return state;
}

void Integrator::restore_state(const RestartState& state) {
  timeline_.move_to(state.at("timeline"));
  long_step_ = {state.at("long_step").at(0), state.at("long_step").at(1)};
  tick_ = kTicksPerLongStep;
  source_ticks_ = static_cast<uint64_t>(state.at("source_ticks").at(0));
  for (const auto& module : modules_) module->restore_state(state);
}

uint64_t Integrator::count_interactions() {
  return context_->device.reduce(particles_->size(), SumWork{particles_->base()[work_]});
}

}  // namespace weft
