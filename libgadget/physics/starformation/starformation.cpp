#include "libgadget/physics/starformation/starformation.h"

#include "libgadget/io/time_log.h"
#include "libgadget/physics/cooling/shared_cooling.h"
#include "libgadget/physics/sph/slope_kernels.h"
#include "libgadget/physics/starformation/star_files.h"
#include "libgadget/physics/starformation/star_model.h"

namespace weft {
namespace {

constexpr const char* kPhase = "star formation";
constexpr const char* kStateName = "star_formation";

SharedStars add_columns(Particles& particles, const SharedCooling& cooling) {
  Table& gas = particles.slots(ParticleType::gas);
  Table& stars = particles.slots(ParticleType::star);
  return {.gas = {cooling.metallicity, gas.add_column<float>("star_formation_rate"),
                  gas.add_column<uint32_t>("heated"), gas.add_column<float>("drawn_mass")},
          .stars = {stars.add_column<float>("formation_time"),
                    stars.add_column<float>("birth_mass"), stars.add_column<float>("metallicity"),
                    stars.add_column<float>("birth_density"), stars.add_column<float>("radius")}};
}

class StarFormation final : public Module {
 public:
  StarFormation(const Setup& setup, SharedGas& gas, SharedCooling& cooling)
      : context_(&setup.context),
        universe_(&setup.universe),
        particles_(&setup.particles),
        gas_(&gas),
        cooling_(&cooling),
        model_(setup, cooling.model),
        shared_(add_columns(setup.particles, cooling)),
        pending_mass_(setup.particles.slots(ParticleType::gas).add_column<float>("pending_mass")),
        generations_(static_cast<double>(setup.params.integer("Generations"))),
        files_(setup, shared_, pending_mass_, !model_.is_quick()),
        seed_(setup.params.integer("RandomSeed")) {
    const Cosmology& cosmology = universe_->background.cosmology();
    const Units& units = universe_->units;
    const double mean_density = cosmology.omega_baryon > 0
                                    ? cosmology.omega_baryon * units.critical_density()
                                    : files_.baryon_mass() / std::pow(universe_->box, 3);
    set_scales(files_.baryon_mass() / static_cast<double>(files_.initial_gas_count()),
               universe_->expands ? setup.params.real("CritOverDensity") * mean_density : 0);
    shared_.physical_threshold = model_.physical_threshold();
    shared_.supernova_share = setup.params.real("FactorSN");
    shared_.supernova_energy = model_.multiphase().supernova_energy;
    shared_.quick_lyman_alpha = model_.is_quick();
    shared_.feedback_time =
        setup.params.real("MaxFeedbackTimestep") * 1e6 * cgs::year / universe_->seconds_per_time();
    if (model_.needs_density_slope()) {
      density_slope_ = particles_->slots(ParticleType::gas).add_column<float>(kDensitySlopeColumn);
    }
    cooling.launches = model_.is_quick();
    setup.shared.offer(shared_);
    if (model_.is_quick()) return;
    context_->log("Stars of mass {:.4g} form above {:.4g} hydrogen atoms / cm^3", shared_.star_mass,
                  shared_.physical_threshold * cooling.model.units(1).hydrogen_per_density);
  }

  void apply_sources(const Step& step) override {
    shared_.has_drawn = model_.is_quick() ? step.is_full() : may_form_;
    if (!shared_.has_drawn) return;
    Device& device = context_->device;
    const Phase phase(device, kPhase);
    StarLottery lottery{gas_->open_view(step), RandomStream(seed_, kPhase, step.time(*universe_)),
                        model_.is_quick() ? INFINITY : static_cast<float>(shared_.star_mass),
                        of_gas(shared_.gas.drawn_mass)};
    const auto own =
        device.reduce(lottery.gas.size(), StakeStars{lottery, of_gas(pending_mass_),
                                                     model_.quick_rule(shared_.comoving_threshold),
                                                     of_gas(cooling_->electrons)});
    const auto all = context_->comm.sum(
        std::vector<double>{own.expected_mass, own.formed_mass, static_cast<double>(own.stars)});
    tally_ = {tally_.expected_mass + all[0], tally_.formed_mass + all[1], tally_.stars + all[2]};
    if (all[2] == 0) return;
    particles_->open_queues(own.stars);
    lottery.gas.particles = particles_->view();
    device.for_each(own.stars > 0 ? lottery.gas.size() : 0,
                    QueueStars{lottery, of_gas(shared_.gas.star_formation_rate)});
  }

  void adopt_newborn(const Step& step, const Particles::Changes& changes) override {
    if (changes.born.size() == 0) return;
    const Phase phase(context_->device, kPhase);
    Table& table = particles_->slots(ParticleType::star);
    const SharedStars::Stars& stars = shared_.stars;
    context_->device.for_each(
        changes.born.size(),
        FillNewStars{gas_->open_view(step), changes.born, changes.parents.view(),
                     static_cast<float>(step.time(*universe_)), of_gas(shared_.gas.metallicity),
                     table[stars.formation_time], table[stars.birth_mass], table[stars.metallicity],
                     table[stars.birth_density], table[stars.radius]});
  }

  // No step ends at the start of a run, but its rates are needed.
  void compute_forces(const Step& step) override {
    if (step.tick == 0) evolve_gas(step);
  }
  void close_steps(const Step& step) override {
    evolve_gas(step);
    if (step.is_full()) write_row(step);
  }

  void add_snapshot_fields(const Step& step, std::vector<SnapshotField>& fields) override {
    const Phase phase(context_->device, kPhase);
    files_.add_fields(fields);
    if (model_.is_quick()) return;
    context_->device.for_each(
        cooling_->listed.slots,
        ListPhaseAbundances{cooling_->cooler(step), dense_gas(step), cooling_->listed});
  }

  // Gas that crosses the threshold unforeseen keeps its stars until the next long step.
  double limit_source_step(const Step& step) override {
    may_form_ =
        !model_.is_quick() && context_->comm.max<uint64_t>(survey(step).may_form ? 1 : 0) > 0;
    return may_form_ ? shared_.feedback_step(*universe_, step.scale_factor) : INFINITY;
  }
  void open_steps(const Step& /*step*/) override { files_.release(); }

  void open_files(const std::filesystem::path& folder, double start) override {
    if (!context_->comm.is_root()) return;
    log_.emplace(folder / "sfr.txt",
                 "a expected_mass rate_now[Msun/yr] mean_rate[Msun/yr] formed_mass step_time "
                 "forming_particles new_stars",
                 start);
  }
  void flush_files(bool /*durable*/) override {
    if (log_) log_->flush();
  }

  // The scales are sums of masses, which would differ in their last bits later on.
  void save_state(RestartState& state) const override {
    state[kStateName] = {shared_.initial_gas_mass, shared_.comoving_threshold,
                         may_form_ ? 1.0 : 0.0,    tally_.expected_mass,
                         tally_.formed_mass,       tally_.stars};
  }
  void restore_state(const RestartState& state) override {
    const std::vector<double>& saved = state.at(kStateName);
    set_scales(saved.at(0), saved.at(1));
    may_form_ = saved.at(2) != 0;
    tally_ = {saved.at(3), saved.at(4), saved.at(5)};
  }

 private:
  // Over all ranks, in this long step.
  struct Tally {
    double expected_mass = 0;
    double formed_mass = 0;
    double stars = 0;
  };

  template <class T>
  View<T> of_gas(Column<T> column) {
    return particles_->slots(ParticleType::gas)[column];
  }
  DenseGas dense_gas(const Step& step) const {
    return model_.dense_gas(step.scale_factor, shared_.comoving_threshold);
  }

  void set_scales(double initial_gas_mass, double comoving_threshold) {
    shared_.initial_gas_mass = initial_gas_mass;
    shared_.star_mass = model_.is_quick() ? initial_gas_mass : initial_gas_mass / generations_;
    shared_.comoving_threshold = comoving_threshold;
  }

  void evolve_gas(const Step& step) {
    constexpr double kVeryHot = 5e16;  // in erg/g, which is 2.4e8 K
    if (model_.is_quick() || gas_->active.size() == 0) return;
    const Phase phase(context_->device, "cooling");
    context_->device.for_each(
        gas_->active.size(),
        EvolveGas{cooling_->cooler(step), gas_->active, dense_gas(step),
                  model_.criteria(step.scale_factor),
                  static_cast<float>(kVeryHot / std::pow(universe_->units.velocity_cm_s, 2)),
                  static_cast<float>(universe_->units.mass_rate_in_suns_a_year()),
                  shared_.enriches_at_once, of_gas(shared_.gas.metallicity),
                  of_gas(shared_.gas.star_formation_rate), of_gas(pending_mass_),
                  of_gas(shared_.gas.heated),
                  density_slope_ ? of_gas(*density_slope_) : View<float>()});
  }

  SurveyGas::Value survey(const Step& step) {
    constexpr float kNear = 0.8F;
    const Phase phase(context_->device, kPhase);
    const GasView gas = gas_->closed_view(step);
    return context_->device.reduce(
        gas.size(), SurveyGas{gas, kNear * dense_gas(step).threshold,
                              of_gas(shared_.gas.star_formation_rate), of_gas(pending_mass_)});
  }

  void write_row(const Step& step) {
    const Tally tally = std::exchange(tally_, {});
    const auto own = survey(step);
    const auto now =
        context_->comm.sum(std::vector<double>{own.rate, static_cast<double>(own.forming)});
    if (!log_ || (tally.expected_mass == 0 && now[1] == 0)) return;
    const double time = universe_->duration(step.long_step, 0, kTicksPerLongStep);
    log_->add(
        step.time(*universe_),
        fmt::format("{:.7g} {:.7g} {:.7g} {:.7g} {:.7g} {:.0f} {:.0f}", tally.expected_mass, now[0],
                    tally.expected_mass / time * universe_->units.mass_rate_in_suns_a_year(),
                    tally.formed_mass, time, now[1], tally.stars));
  }

  Context* context_;
  const Universe* universe_;
  Particles* particles_;
  SharedGas* gas_;
  SharedCooling* cooling_;
  StarModel model_;
  SharedStars shared_;
  Column<float> pending_mass_;  // of stars that gas should have formed since it last drew
  std::optional<Column<float>> density_slope_;
  double generations_;
  StarFiles files_;
  uint64_t seed_;

  bool may_form_ = false;
  Tally tally_;
  std::optional<TimeLog> log_;
};

std::unique_ptr<Module> make_star_formation(const Setup& setup) {
  Params& params = setup.params;
  auto* gas = setup.shared.find<SharedGas>();
  if (gas == nullptr || !params.flag("StarformationOn")) {
    for (const ParamSpec& spec : star_formation_parameters()) {
      const bool serves_holes =
          spec.name == "MaxFeedbackTimestep" || spec.name == "CritOverDensity";
      if (serves_holes && params.flag("BlackHoleOn")) continue;
      if (gas == nullptr || spec.name != "StarformationOn") params.mark_without_effect(spec.name);
    }
    return nullptr;
  }
  auto* cooling = setup.shared.find<SharedCooling>();
  if (cooling == nullptr) params.refuse("StarformationOn", "needs CoolingOn = 1");
  return std::make_unique<StarFormation>(setup, *gas, *cooling);
}

// Four columns of the gas, five of the stars, and the generations at outputs.
double star_formation_memory(const Params& params, const TypeCounts& all, int ranks) {
  const auto count = [&](ParticleType type) {
    return static_cast<double>(all[static_cast<int>(type)]);
  };
  if (!params.flag("StarformationOn") || count(ParticleType::gas) == 0) return 0;
  const double words = 5 * count(ParticleType::gas) + 6 * count(ParticleType::star) +
                       count(ParticleType::dark_matter);
  return words * sizeof(float) / ranks;
}

}  // namespace

ModuleEntry star_formation_module() {
  return {star_formation_parameters(), make_star_formation, star_formation_memory};
}

}  // namespace weft
