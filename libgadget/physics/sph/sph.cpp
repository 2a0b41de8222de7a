#include "libgadget/physics/sph/sph.h"

#include <algorithm>

#include "libgadget/core/error.h"
#include "libgadget/physics/sph/edge_kernels.h"
#include "libgadget/physics/sph/gas_search.h"
#include "libgadget/physics/sph/settings.h"
#include "libgadget/physics/sph/shared_gas.h"
#include "libgadget/physics/sph/slope_kernels.h"
#include "libgadget/physics/sph/step_kernels.h"

namespace weft {
namespace {

class Sph final : public Module {
 public:
  Sph(const Setup& setup, uint64_t gas_count)
      : context_(&setup.context),
        universe_(&setup.universe),
        table_(&setup.particles.slots(ParticleType::gas)),
        gas_{{setup.particles, setup.universe, setup.scale_factor}, read_sph_scheme(setup)},
        blocks_(setup.context.device, setup.universe.box),
        has_forces_(setup.params.flag("HydroOn")),
        shortest_step_(setup.params.real("MinSizeTimestep")) {
    read_initial_gas(setup, gas_count);
    setup.shared.offer(gas_);
  }

  void apply_sources(const Step& step) override {
    if (step.is_full()) gas_.columns.find_rows();
  }

  void compute_forces(const Step& step) override {
    if (!is_due(step)) return;
    if (step.is_full()) gas_.columns.find_rows();
    if (step.is_full() || step.source_ticks > 0) blocks_.forget_all();
    const GasView gas = gas_.columns.view(step.long_step, step.tick, step.tick > 0);
    list_active(gas);
    if (!std::exchange(has_entropies_, true)) fit_entropies(step, gas);
    std::optional<GasSearch> search;
    find_densities(search, step, gas);
    if (has_forces_) wake_rates_ = search->find_forces();
    searched_ = search->take_slots();
  }

  void close_steps(const Step& step) override {
    if (!is_due(step)) return;
    const Phase phase(context_->device, "drift and kick");
    const GasView gas = gas_.columns.view(step.long_step, step.tick, false);
    context_->device.for_each(gas_.active.size(), CloseGasSteps{gas, gas_.active});
  }

  void add_snapshot_fields(const Step& step, std::vector<SnapshotField>& fields) override {
    const GasView gas = gas_.columns.view(step.long_step, step.tick, false);
    fields_ = Buffer<float>(context_->device, 4 * gas.size());
    const auto field = [&](size_t index, const char* name, Dimension dimension) {
      const View<float> values = fields_.view().subview(index * gas.size(), gas.size());
      fields.push_back(slot_field(name, dimension, values, ParticleType::gas));
      return values;
    };
    context_->device.for_each(
        gas.size(), ListGasFields{gas, static_cast<float>(step.scale_factor * step.scale_factor),
                                  static_cast<float>(
                                      energy_at_temperature(kIonisedAboveKelvin, universe_->units)),
                                  field(0, "InternalEnergy", {.velocity = 2}),
                                  field(1, "Density", {.a = -3, .h = 2, .length = -3, .mass = 1}),
                                  field(2, "SmoothingLength", {.a = 1, .h = -1, .length = 1}),
                                  field(3, "ElectronAbundance", {})});
    const Counts misses = sum_misses();
    if (total(misses) == 0) return;
    context_->log(
        "{} gas particles have too few neighbours within a quarter of the box, and {} too many "
        "within the least radius",
        misses[DensitySearch::too_few], misses[DensitySearch::too_many]);
  }

  void open_steps(const Step& step) override {
    const Phase phase(context_->device, "drift and kick");
    fastest_kicked_ = 0;
    if (is_due(step)) open_gas_steps(step);
    blocks_.forget_active(step.particles);
  }

  uint64_t next_own_tick() const override { return next_tick_; }
  double fastest_kicked() const override { return fastest_kicked_; }
  void add_own_steps(StepReport& report) override {
    report.particle_steps += context_->comm.sum(std::exchange(steps_begun_, 0));
    report.deepest_level =
        std::max<int>(report.deepest_level, context_->comm.max(std::exchange(deepest_level_, 0)));
  }
  void restore_state(const RestartState& /*state*/) override { has_entropies_ = true; }

 private:
  void open_gas_steps(const Step& step) {
    const GasView gas = gas_.columns.view(step.long_step, step.tick, false);
    const IndexList slots = searched_.list;
    const bool saw_all = slots.size() == gas.size();
    if (saw_all) blocks_.forget_all();
    const auto opened = context_->device.reduce(
        slots.size(),
        OpenGasSteps{gas, slots, wake_rates_.view(), blocks_.stale_marks(),
                     gas.tau(0, kGasTicksPerLongStep), step.long_step.level_limit(shortest_step_)});
    const uint32_t next_end = saw_all ? opened.next_end : blocks_.next_end(gas);
    // No step ends at 0, so that stands for a failure.
    next_tick_ = context_->comm.min<uint64_t>(opened.failed ? 0 : next_end) << kGasTickShift;
    if (next_tick_ == 0) {
      throw std::runtime_error(
          fmt::format("gas particle {} has a force that is not finite, or too large for any step",
                      context_->comm.max(opened.failed_id)));
    }
    steps_begun_ += opened.begun;
    deepest_level_ = std::max<uint64_t>(deepest_level_, opened.deepest_level);
    fastest_kicked_ = std::sqrt(opened.fastest_squared);
    gas_.active = {};
    searched_ = {};
    wake_rates_ = {};
    fields_ = {};
  }

  bool is_due(const Step& step) const {
    // Sources may have woken any particle.
    return step.is_full() || step.tick == next_tick_ || step.source_ticks > 0;
  }

  void list_active(const GasView& gas) {
    gas_.active = IndexList::run(0, gas.size());
    if (gas.all_active) return;
    const Phase phase(context_->device, "time steps");
    active_slots_ = blocks_.list_active(gas);
    gas_.active = active_slots_.view();
  }

  Counts sum_misses() const {
    const auto own = context_->device.download(misses_.view());
    return context_->comm.sum(Counts(own.begin(), own.end()));
  }

  // A radius can grow only as far as sources were brought, so the search is repeated with more of
  // them until none is held back.
  void find_densities(std::optional<GasSearch>& search, const Step& step, const GasView& gas) {
    const bool may_omit = GasSources::may_omit(*context_, gas, gas_.active.size());
    const auto most = static_cast<float>(universe_->box / 4);
    const auto slopes = table_->find_column<float>(kDensitySlopeColumn);
    for (float growth = may_omit ? 1.3F : INFINITY;; growth = 2) {
      search.emplace(*context_, *universe_, gas_.scheme, step, gas, gas_.active, blocks_,
                     RadiusLimits{std::min(gas_.scheme.least_radius, most), most, growth});
      misses_ = search->find_densities(slopes ? (*table_)[*slopes] : View<float>());
      if (!may_omit || sum_misses()[DensitySearch::held_back] == 0) return;
    }
  }

  // In pressure-entropy SPH a particle's energy depends on its neighbours' entropies too.
  void fit_entropies(Step step, const GasView& gas) {
    constexpr int kMaxRounds = 40;
    constexpr double kCloseEnough = 2e-6;
    Device& device = context_->device;
    Buffer<float> energy(device, gas.size());
    device.copy(energy.view(), gas.entropy);
    // No later step repeats this work, so the domains must not be cut for it.
    Buffer<uint32_t> uncounted(device, step.work.size());
    device.zero(uncounted.view());
    step.work = uncounted.view();
    std::optional<GasSearch> search;
    find_densities(search, step, gas);
    for (int round = 0; round < kMaxRounds; ++round) {
      const double change = device.reduce(gas.size(), FitEntropy{gas, energy.view(), round == 0});
      if (context_->comm.max(change) < kCloseEnough) return;
      find_densities(search, step, gas);
    }
  }

  void read_initial_gas(const Setup& setup, uint64_t gas_count) {
    Device& device = context_->device;
    gas_.columns.find_rows();
    const GasView gas = gas_.columns.view({}, 0, false);
    Buffer<float> radius(device, gas.size());
    device.zero(radius.view());
    if (setup.read_dataset) {
      setup.read_dataset("InternalEnergy", ParticleType::gas, gas.entropy);
      setup.read_dataset("SmoothingLength", ParticleType::gas, radius.view());
    }
    const double a = setup.scale_factor;
    const double kelvin = setup.params.given("InitGasTemp")
                              ? setup.params.real("InitGasTemp")
                              : universe_->background.cosmology().cmb_temperature / a;
    // Searches that are too narrow cost little, and in dense gas wide ones cost a lot.
    const double first_radius =
        gas_.scheme.kernel.support * universe_->box / std::cbrt(gas_count) / 8;
    const uint64_t unusable = context_->comm.max(device.reduce(
        gas.size(),
        TakeInitialGas{gas, radius.view(), static_cast<float>(a * a),
                       static_cast<float>(a * a * energy_at_temperature(kelvin, universe_->units)),
                       static_cast<float>(first_radius), gas_.scheme.viscosity}));
    if (unusable > 0) {
      throw InputError(
          fmt::format("the gas particle with ID {} has no mass, or an InternalEnergy that is "
                      "negative or not finite",
                      unusable - 1));
    }
  }

  Context* context_;
  const Universe* universe_;
  Table* table_;
  SharedGas gas_;
  GasBlocks blocks_;
  bool has_forces_;
  double shortest_step_;
  bool has_entropies_ = false;
  uint64_t next_tick_ = kTicksPerLongStep;

  double fastest_kicked_ = 0;
  uint64_t steps_begun_ = 0;
  uint64_t deepest_level_ = 0;
  Buffer<uint32_t> active_slots_;
  Buffer<uint32_t> misses_;
  SlotList searched_;         // holds all the gas that is active or woken
  Buffer<float> wake_rates_;  // of those
  Buffer<float> fields_;
};

std::unique_ptr<Module> make_sph(const Setup& setup) {
  const auto gas_count =
      setup.context.comm.sum<uint64_t>(setup.particles.slots(ParticleType::gas).size());
  if (gas_count > 0) return std::make_unique<Sph>(setup, gas_count);
  for (const ParamSpec& spec : sph_parameters()) setup.params.mark_without_effect(spec.name);
  return nullptr;
}

}  // namespace

ModuleEntry sph_module() { return {sph_parameters(), make_sph}; }

}  // namespace weft
