#include "libgadget/physics/sph/gas_sources.h"

#include "libgadget/device/sort.h"

namespace weft {
namespace {

// With more than one in so many active, nearly all the gas is near some of it.
constexpr size_t kFewActive = 16;
// A GPU sorts so many sooner than it finds out which it needs.
constexpr size_t kFewOnGpu = 400'000;

}  // namespace

bool GasSources::may_omit(const Context& context, const GasView& gas, size_t active_count) {
  if (context.comm.size() > 1) return true;
  return active_count * kFewActive < gas.size() &&
         !(context.device.is_gpu() && gas.size() < kFewOnGpu);
}

GasSources::GasSources(Context& context, const Universe& universe, const Step& step,
                       const GasView& gas, IndexList active, GasBlocks& blocks,
                       const RadiusLimits& limits)
    : context_(&context),
      step_(&step),
      gas_(&gas),
      active_(active),
      blocks_(&blocks),
      limits_(limits),
      quanta_per_length_(static_cast<float>(kQuantaPerBox / universe.box)),
      tree_depth_(std::min(std::ilogb(universe.box / universe.mean_spacing()) + 10, kKeyLevels)),
      slots_{IndexList::run(0, gas.size())} {
  if (!may_omit(context, gas, active.size())) return;
  const Phase phase(context.device, "gas selection");
  const Counts counts = context.comm.sum(Counts{active.size(), gas.size()});
  is_culled_ = counts[0] * kFewActive < counts[1];
  const Spheres own = list_spheres(active);
  if (context.comm.size() == 1) {
    choose(own, {});
    number_targets();
    return;
  }
  const Spheres visitors = import_visitors(own);
  const Buffer<float> reach = is_culled_ ? choose(own, visitors) : choose({}, visitors);
  target_tree_.reset();
  targets_ = {};
  ghosts_.emplace(context, step.domain, list_spheres(slots()).position.view(), reach.view(),
                  step.strayed);
}

void GasSources::build_target_tree() {
  plant_targets(list_spheres(active_), {}, step_->is_full());
  number_targets();
}

std::optional<TreeView> GasSources::target_tree() const {
  return target_tree_ ? std::optional(target_tree_->view()) : std::nullopt;
}

GasSources::Spheres GasSources::list_spheres(IndexList slots) const {
  Device& device = context_->device;
  Spheres spheres{{device, slots.size()}, {device, slots.size()}};
  device.for_each(slots.size(), ListSpheres{*gas_, slots, limits_, quanta_per_length_,
                                            spheres.position.view(), spheres.reach.view()});
  return spheres;
}

// A rank that leaves gas out must also hear of the targets that only its own spheres reach.
GasSources::Spheres GasSources::import_visitors(const Spheres& own) const {
  Device& device = context_->device;
  const double farthest =
      is_culled_ ? context_->comm.max<double>(blocks_->largest_radius(*gas_)) : 0;
  const Ghosts visits(*context_, step_->domain, own.position.view(), own.reach.view(),
                      farthest + step_->strayed);
  Spheres visitors{{device, visits.size()}, {device, visits.size()}};
  visits.import(RecordLayout::of(own.position.view(), own.reach.view()),
                RecordLayout::of(visitors.position.view(), visitors.reach.view()));
  return visitors;
}

void GasSources::plant_targets(const Spheres& own, const Spheres& visitors, bool in_order) {
  targets_ = Points(context_->device,
                    {IndexList::run(0, own.reach.size()), own.position.view(), own.reach.view(),
                     visitors.position.view(), visitors.reach.view(), step_->shift},
                    tree_depth_, in_order, true);
  if (targets_.size() > 0) target_tree_.emplace(targets_);
}

void GasSources::number_targets() {
  if (slots().size() == active_.size()) return;
  context_->device.for_each(targets_.size(),
                            NumberAsSources{active_, slots(), targets_.view().origin});
}

// On several ranks, returns how far each chosen slot has to be sent.
Buffer<float> GasSources::choose(const Spheres& own, const Spheres& visitors) {
  Device& device = context_->device;
  plant_targets(own, visitors, false);
  if (!target_tree_) {
    if (is_culled_) slots_ = {};
    return list_spheres(slots()).reach;
  }
  const Buffer<float> node_reaches = target_tree_->node_reaches(device, targets_.view().mass);
  const TargetReach targets{target_tree_->view(), node_reaches.view()};
  const Buffer<uint32_t> near =
      is_culled_ ? blocks_->list_near(*gas_, step_->shift, targets) : Buffer<uint32_t>();
  const IndexList candidates = is_culled_ ? near.view() : slots();
  Buffer<uint8_t> needed(device, near.size());
  Buffer<float> needed_within(device, context_->comm.size() > 1 ? candidates.size() : 0);
  device.for_each(candidates.size(),
                  FindNeededGas{*gas_, candidates, limits_, quanta_per_length_, step_->shift,
                                targets, needed.view(), needed_within.view()});
  if (!is_culled_) return needed_within;
  const Buffer<uint32_t> places = select_at_least(device, needed.view(), 1);
  slots_.storage = gather(device, near.view(), places.view());
  slots_.list = slots_.storage.view();
  return needed_within.size() > 0 ? gather(device, needed_within.view(), places.view())
                                  : Buffer<float>();
}

}  // namespace weft
