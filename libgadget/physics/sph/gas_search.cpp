#include "libgadget/physics/sph/gas_search.h"

#include "libgadget/device/sort.h"
#include "libgadget/particles/hilbert.h"
#include "libgadget/physics/sph/force_kernels.h"
#include "libgadget/tree/sum_neighbours.h"

namespace weft {
namespace {

struct Places {
  Places(Device& device, View<const DensitySource> sources, Position shift)
      : position(device, sources.size()), mass(device, sources.size()) {
    device.for_each(sources.size(), ListSourcePlaces{sources, shift, position.view(), mass.view()});
  }

  Buffer<Position> position;
  Buffer<float> mass;
};

}  // namespace

GasSearch::GasSearch(Context& context, const Universe& universe, const SphScheme& scheme,
                     const Step& step, const GasView& gas, float largest_radius)
    : context_(&context),
      universe_(&universe),
      scheme_(&scheme),
      step_(&step),
      gas_(&gas),
      largest_radius_(largest_radius) {}

template <class Predict, class... Record>
void GasSearch::gather_sources(const Predict& predict, View<Record>... records) {
  const Phase phase(context_->device, "gas prediction");
  context_->device.for_each(gas_->size(), predict);
  if (!ghosts_) return;
  ghosts_->import(RecordLayout::of(records...),
                  RecordLayout::of(records.subview(gas_->size(), ghosts_->size())...));
}

Buffer<DensitySource> GasSearch::density_sources() {
  Buffer<DensitySource> sources(context_->device, source_count());
  gather_sources(PredictDensitySources{*gas_, step_->shift, sources.view()}, sources.view());
  return sources;
}

void GasSearch::find_ghosts(View<const DensitySource> own) {
  Places places(context_->device, own, step_->shift);
  ParticleView gas;
  gas.position = places.position.view();
  gas.active = IndexList::run(0, own.size());
  ghosts_.emplace(*context_, step_->domain, gas,
                  largest_radius_ * kQuantaPerBox / universe_->box + step_->strayed);
}

void GasSearch::build_trees(View<const DensitySource> sources) {
  if (sources.empty()) return;
  Device& device = context_->device;
  const bool all_own = sources.size() == gas_->size();
  {
    // Enough for gas a billion times denser than the mean.
    const int depth =
        std::min(std::ilogb(universe_->box / universe_->mean_spacing()) + 10, kKeyLevels);
    const Places places(device, sources, {});
    points_ = Points(
        device,
        {IndexList::run(0, sources.size()), places.position.view(), places.mass.view(), {}, {}, {}},
        depth, step_->is_full() && all_own, true);
  }
  target_count_ = points_.size();
  if (!gas_->all_active || !all_own) {
    Buffer<uint8_t> flags(device, points_.size());
    device.for_each(flags.size(), FlagActivePoints{*gas_, points_.view(), flags.view()});
    const Buffer<uint32_t> chosen = select_at_least(device, flags.view(), 1);
    target_count_ = chosen.size();
    if (has_targets() && target_count_ < points_.size()) {
      targets_ = points_.subset(chosen.view());
      target_tree_.emplace(targets_);
    }
  }
  if (has_targets()) tree_.emplace(points_);
}

NeighbourSearch GasSearch::search() const {
  return {target_tree_ ? target_tree_->view() : tree_->view(), tree_->view(), {}, {}};
}

Buffer<uint32_t> GasSearch::find_densities() {
  Device& device = context_->device;
  const Phase phase(device, "gas density");
  if (context_->comm.size() > 1) find_ghosts(density_sources().view());
  const auto sources = density_sources();
  build_trees(sources.view());
  Buffer<uint32_t> misses(device, 2);
  device.zero(misses.view());
  if (!has_targets()) return misses;
  sum_neighbours(device, search(),
                 DensitySearch{static_cast<float>(universe_->box), sources.view(), *gas_, *scheme_,
                               largest_radius_, misses.view(), step_->work});
  return misses;
}

Buffer<float> GasSearch::find_forces() {
  Device& device = context_->device;
  const Phase phase(device, "gas forces");
  const size_t own = gas_->size();
  Buffer<SourceMotion> motions(device, source_count());
  Buffer<SourceState> states(device, source_count());
  gather_sources(PredictForceSources{*gas_, step_->shift, scheme_->pressure_entropy,
                                     largest_radius_, motions.view(), states.view()},
                 motions.view(), states.view());
  const bool may_wake = scheme_->limits_steps && !gas_->all_active;
  Buffer<float> wake_rates(device, may_wake ? source_count() : 0);
  device.zero(wake_rates.view());

  if (has_targets()) {
    Buffer<float> radii(device, points_.size());
    device.for_each(radii.size(), ListRadii{motions.view(), points_.view().origin, radii.view()});
    const Buffer<float> node_radii = tree_->node_reaches(device, radii.view());
    NeighbourSearch symmetric = search();
    symmetric.point_radius = radii.view();
    symmetric.node_radius = node_radii.view();
    const double a = step_->scale_factor;
    sum_neighbours(device, symmetric,
                   ForceSearch{static_cast<float>(universe_->box), motions.view(), states.view(),
                               *gas_, *scheme_, static_cast<float>(a * a * universe_->hubble(a)),
                               wake_rates.view(), step_->work});
  }
  if (may_wake && ghosts_) {
    const Buffer<float> asked = ghosts_->answer(wake_rates.view().subview(own, ghosts_->size()));
    device.for_each(asked.size(),
                    RaiseWakeRates{ghosts_->exported_rows(), asked.view(), wake_rates.view()});
  }
  return wake_rates;
}

}  // namespace weft
