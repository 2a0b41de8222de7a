#include "libgadget/physics/sph/gas_search.h"

#include "libgadget/device/sort.h"
#include "libgadget/physics/sph/slope_kernels.h"
#include "libgadget/tree/border_groups.h"
#include "libgadget/tree/sum_neighbours.h"

namespace weft {

GasSearch::GasSearch(Context& context, const Universe& universe, const SphScheme& scheme,
                     const Step& step, const GasView& gas, IndexList active, GasBlocks& blocks,
                     const RadiusLimits& limits)
    : context_(&context),
      universe_(&universe),
      scheme_(&scheme),
      step_(&step),
      gas_(&gas),
      target_count_(active.size()),
      limits_(limits),
      sources_(context, universe, step, gas, active, blocks, limits) {}

template <class Predict, class... Record>
void GasSearch::gather_sources(const Predict& predict, const Meanwhile& meanwhile,
                               View<Record>... records) {
  const Phase phase(context_->device, "gas prediction");
  const size_t own = sources_.slots().size();
  context_->device.for_each(own, predict);
  if (const auto& ghosts = sources_.ghosts()) {
    ghosts->import(RecordLayout::of(records...),
                   RecordLayout::of(records.subview(own, ghosts->size())...), meanwhile);
  }
}

void GasSearch::build_trees(View<const DensitySource> sources) {
  Device& device = context_->device;
  {
    Buffer<Position> position(device, sources.size());
    Buffer<float> mass(device, sources.size());
    device.for_each(sources.size(), ListSourcePlaces{sources, position.view(), mass.view()});
    points_ = Points(
        device, {IndexList::run(0, sources.size()), position.view(), mass.view(), {}, {}, {}},
        sources_.tree_depth(), step_->is_full() && sources.size() == gas_->size(), true);
  }
  tree_.emplace(points_);
  if (target_count_ == points_.size() || sources_.target_tree()) return;
  Buffer<uint8_t> flags(device, points_.size());
  device.for_each(flags.size(), FlagActivePoints{*gas_, points_.view(), flags.view()});
  targets_ = points_.subset(select_at_least(device, flags.view(), 1, target_count_).view());
  target_tree_.emplace(targets_);
}

TreeView GasSearch::target_tree() const {
  return sources_.target_tree().value_or(target_tree_ ? target_tree_->view() : tree_->view());
}

Buffer<uint32_t> GasSearch::find_densities(View<float> slopes) {
  Device& device = context_->device;
  const Phase phase(device, "gas density");
  Buffer<DensitySource> sources(device, sources_.size());
  gather_sources(
      PredictDensitySources{*gas_, sources_.slots(), step_->shift, sources.view()},
      [&] { sources_.build_target_tree(); }, sources.view());
  Buffer<uint32_t> misses(device, DensitySearch::kMissKinds);
  device.zero(misses.view());
  if (target_count_ == 0) return misses;
  build_trees(sources.view());
  const DensitySearch plain{static_cast<float>(universe_->box),
                            sources.view(),
                            sources_.slots(),
                            *gas_,
                            *scheme_,
                            limits_,
                            misses.view(),
                            step_->work};
  const NeighbourSearch search{target_tree(), tree_->view(), {}, {}};
  if (slopes.empty()) {
    sum_neighbours(device, search, plain);
  } else {
    sum_neighbours(device, search, DensitySlopeSearch{plain, slopes});
  }
  return misses;
}

Buffer<float> GasSearch::find_forces() {
  Device& device = context_->device;
  const Phase phase(device, "gas forces");
  Buffer<SourceMotion> motions(device, sources_.size());
  Buffer<SourceState> states(device, sources_.size());
  const bool may_wake = scheme_->limits_steps && !gas_->all_active;
  Buffer<float> wake_rates(device, may_wake ? sources_.size() : 0);
  device.zero(wake_rates.view());
  const double a = step_->scale_factor;
  const ForceSearch forces{static_cast<float>(universe_->box),
                           motions.view(),
                           states.view(),
                           sources_.slots(),
                           *gas_,
                           *scheme_,
                           static_cast<float>(a * a * universe_->hubble(a)),
                           wake_rates.view(),
                           step_->work};

  // Few targets are done sooner than they are split.
  const bool overlaps = sources_.ghosts() && !sources_.is_culled();
  const auto reach = static_cast<float>(overlaps ? ghosts_reach() : 0);
  std::optional<BorderGroups> groups;
  const auto sum_inner = [&] {
    if (!overlaps || target_count_ == 0) return;
    // Until they arrive, the ghosts have neither mass nor radius.
    device.zero(motions.view().subview(sources_.slots().size(), sources_.ghosts()->size()));
    groups.emplace(device, target_tree(), step_->domain.view(), step_->shift, reach);
    sum_forces(groups->inner(), forces);
  };
  gather_sources(
      PredictForceSources{*gas_, sources_.slots(), step_->shift, scheme_->pressure_entropy, limits_,
                          motions.view(), states.view()},
      sum_inner, motions.view(), states.view());
  if (target_count_ > 0) sum_forces(groups ? groups->border() : target_tree(), forces);
  if (may_wake) return_wake_rates(wake_rates.view());
  return wake_rates;
}

// In quanta: how far from the other ranks' domains a target may have a ghost for a neighbour.
double GasSearch::ghosts_reach() const {
  const double radius = context_->comm.max<double>(
      context_->device.reduce(gas_->size(), LargestRadius{*gas_, limits_}));
  return radius * kQuantaPerBox / universe_->box + step_->strayed;
}

void GasSearch::sum_forces(const TreeView& targets, const ForceSearch& forces) const {
  Device& device = context_->device;
  const Phase phase(device, "gas forces");
  Buffer<float> radii(device, points_.size());
  device.for_each(radii.size(), ListRadii{forces.motions, points_.view().origin, radii.view()});
  const Buffer<float> node_radii = tree_->node_reaches(device, radii.view());
  sum_neighbours(device, {targets, tree_->view(), radii.view(), node_radii.view()}, forces);
}

void GasSearch::return_wake_rates(View<float> by_source) const {
  const auto& ghosts = sources_.ghosts();
  if (!ghosts) return;
  const Buffer<float> asked =
      ghosts->answer(by_source.subview(sources_.slots().size(), ghosts->size()));
  context_->device.for_each(asked.size(),
                            RaiseWakeRates{ghosts->exported_rows(), asked.view(), by_source});
}

}  // namespace weft
