#include "libgadget/physics/winds/winds.h"

#include "libgadget/device/sort.h"
#include "libgadget/physics/sph/shared_gas.h"
#include "libgadget/physics/surroundings/surroundings.h"
#include "libgadget/physics/winds/dispersion.h"
#include "libgadget/physics/winds/kernels.h"
#include "libgadget/physics/winds/settings.h"

namespace weft {
namespace {

constexpr const char* kPhase = "winds";
constexpr const char* kDelayDataset = "DelayTime";

class Winds final : public Module {
 public:
  Winds(const Setup& setup, const WindSettings& settings)
      : context_(&setup.context),
        universe_(&setup.universe),
        table_(&setup.particles.slots(ParticleType::gas)),
        gas_(setup.shared.find<SharedGas>()),
        stars_(setup.shared.find<SharedStars>()),
        settings_(settings),
        seed_(setup.params.integer("RandomSeed")) {
    if (settings.law.needs_dispersion()) halo_ = table_->add_column<HostHalo>("host_halo");
    if (!settings.decouples) return;
    delay_ = table_->add_column<float>(kDecoupledColumn);
    if (setup.read_dataset && setup.read_dataset(kDelayDataset, ParticleType::gas, delays())) {
      device().for_each(table_->size(), TakeDelays{delays(), settings.law.longest_free_time});
    }
  }

  void apply_sources(const Step& step) override {
    const Phase phase(device(), kPhase);
    recouple(step);
    if (settings_.subgrid && stars_->has_drawn) launch_forming_gas(step);
  }

  void adopt_newborn(const Step& step, const Particles::Changes& changes) override {
    if (settings_.subgrid || !stars_->has_drawn) return;
    const Phase phase(device(), kPhase);
    recouple(step);
    Newborn born{step.particles, changes.parents.view()};
    born.particles.active = changes.born;
    launch_neighbours(step, born);
  }

  void compute_forces(const Step& step) override {
    has_recoupled_ = false;
    if (!halo_ || !step.is_full() || step.output == Output::forces) return;
    // Little gas grows denser than this within a long step, and that gets a search of its own.
    constexpr double kNearThreshold = 0.25;
    const Phase phase(device(), kPhase);
    const double threshold =
        std::max(comoving(stars_->physical_threshold, step), stars_->comoving_threshold);
    const WindView winds = view(step);
    find_halos(step, winds, table_->size(),
               FlagDenseGas{winds, static_cast<float>(kNearThreshold * threshold), {}});
  }

  void add_snapshot_fields(const Step& /*step*/, std::vector<SnapshotField>& fields) override {
    if (!delay_) return;
    fields.push_back(slot_field(kDelayDataset, {.h = -1, .length = 1, .velocity = -1}, delays(),
                                ParticleType::gas));
  }

  // Wind recouples at source steps, even after the last star has formed.
  double limit_source_step(const Step& step) override {
    if (!delay_) return INFINITY;
    const Phase phase(device(), kPhase);
    const uint64_t own = device().reduce(table_->size(), CountDecoupled{delays()});
    return context_->comm.sum(own) > 0 ? stars_->feedback_step(*universe_, step.scale_factor)
                                       : INFINITY;
  }

 private:
  Device& device() const { return context_->device; }
  View<float> delays() const { return delay_ ? (*table_)[*delay_] : View<float>(); }
  WindView view(const Step& step) const {
    return {gas_->open_view(step), settings_.law, delays(),
            halo_ ? (*table_)[*halo_] : View<HostHalo>()};
  }
  static double comoving(double density, const Step& step) {
    return density * std::pow(step.scale_factor, 3);
  }
  RandomStream random(std::string_view purpose, const Step& step) const {
    return {seed_, purpose, step.long_step.at(step.tick)};
  }

  // Once a source step, and before any launch.
  void recouple(const Step& step) {
    if (!delay_ || std::exchange(has_recoupled_, true)) return;
    const double elapsed =
        universe_->duration(step.long_step, step.tick - step.source_ticks, step.source_ticks);
    device().for_each(
        table_->size(),
        CountDownDelays{view(step), static_cast<float>(elapsed),
                        static_cast<float>(comoving(settings_.recoupling_density, step))});
  }

  // For the gas slots that a kernel marks in its member `flags`.
  template <class Kernel>
  void find_halos(const Step& step, const WindView& winds, size_t count, Kernel kernel) {
    Buffer<uint8_t> flags(device(), table_->size());
    device().zero(flags.view());
    kernel.flags = flags.view();
    device().for_each(count, kernel);
    const Buffer<uint32_t> slots = select_at_least(device(), flags.view(), 1);
    Buffer<uint32_t> rows(device(), slots.size());
    Buffer<float> radius(device(), slots.size());
    device().for_each(slots.size(),
                      ListHaloSearches{winds, slots.view(), rows.view(), radius.view()});
    const Buffer<float> dispersion =
        find_dispersions(*context_, *universe_, step, rows.view(), radius.view());
    device().for_each(slots.size(),
                      StoreHalos{slots.view(), dispersion.view(), radius.view(), winds.halo});
  }

  void launch_forming_gas(const Step& step) {
    const WindView winds = view(step);
    const View<const float> drawn = (*table_)[stars_->gas.drawn_mass];
    if (halo_) find_halos(step, winds, drawn.size(), FlagFormingWithoutHalo{winds, drawn, {}});
    device().for_each(drawn.size(), LaunchFormingGas{winds, drawn, random("wind launch", step)});
  }

  void launch_neighbours(const Step& step, const Newborn& born) {
    const WindView winds = view(step);
    const size_t count = born.parents.size();
    const auto own = device().reduce(count, CountNewStars{winds, born});
    const Counts all = context_->comm.sum(Counts{own.stars, own.without_halo});
    if (all[0] == 0) return;
    if (all[1] > 0) find_halos(step, winds, count, FlagParentsWithoutHalo{winds, born, {}});

    Buffer<float> radius(device(), count);
    device().for_each(count, ListParentRadii{winds.gas, born, radius.view()});
    const Surroundings around(*context_, *universe_, step,
                              {.centres = born.particles.active,
                               .radius = radius.view(),
                               .types = types_of(ParticleType::gas),
                               .counted = {}});
    const auto mass_around = around.sum(SumCoupledMass{winds.gas});
    Buffer<WindSource> own_sources(device(), count);
    device().for_each(count, ListWindSources{winds, born, mass_around.view(), own_sources.view()});
    const auto sources = around.share(own_sources.view());
    around.for_each_neighbour(LaunchNeighbour{winds, sources.view(), random("wind launch", step),
                                              random("wind race", step)});
  }

  Context* context_;
  const Universe* universe_;
  Table* table_;
  SharedGas* gas_;
  const SharedStars* stars_;
  WindSettings settings_;
  uint64_t seed_;
  std::optional<Column<float>> delay_;
  std::optional<Column<HostHalo>> halo_;
  bool has_recoupled_ = false;  // at this moment
};

std::unique_ptr<Module> make_winds(const Setup& setup) {
  const auto settings = read_wind_settings(setup, setup.shared.find<SharedStars>());
  return settings ? std::make_unique<Winds>(setup, *settings) : nullptr;
}

// The columns. A search's pairs fit into what SPH takes at other times.
double wind_memory(const Params& params, const TypeCounts& all, int ranks) {
  if (!params.flag("WindOn")) return 0;
  const auto gas = static_cast<double>(all[static_cast<int>(ParticleType::gas)]);
  return (sizeof(float) + sizeof(HostHalo)) * gas / ranks;
}

}  // namespace

ModuleEntry winds_module() { return {wind_parameters(), make_winds, wind_memory}; }

}  // namespace weft
