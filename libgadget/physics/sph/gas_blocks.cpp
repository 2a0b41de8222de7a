#include "libgadget/physics/sph/gas_blocks.h"

#include "libgadget/core/search.h"

namespace weft {

void GasBlocks::forget_all() {
  is_stale_ = {};
  next_end_ = {};
  bounds_ = {};
}

void GasBlocks::forget_active(const ParticleView& particles) {
  if (is_stale_.size() == 0) return;
  device_->for_each(particles.active.size(), MarkKickedBlocks{particles, is_stale_.view()});
}

BlocksView GasBlocks::view(const GasView& gas) {
  if (is_stale_.size() == 0) {
    const size_t count = ceil_div<size_t>(gas.size(), BlocksView::kSize);
    is_stale_ = {*device_, count};
    next_end_ = {*device_, count};
    bounds_ = {*device_, count};
    device_->fill_bytes(is_stale_.view().data(), 1, count);
  }
  return {gas, is_stale_.view(), next_end_.view(), bounds_.view()};
}

BlocksView GasBlocks::bounded(const GasView& gas) {
  const BlocksView blocks = view(gas);
  device_->for_each(bounds_.size(), BoundStaleBlocks{blocks, quanta_per_length_});
  return blocks;
}

// The kernel fills its member `choice`.
template <class Kernel>
Buffer<uint32_t> GasBlocks::list_chosen(Kernel kernel) {
  const size_t count = bounds_.size();
  if (count == 0) return {};
  Buffer<uint32_t> bits(*device_, count);
  Buffer<uint32_t> places(*device_, count + 1);
  kernel.choice = {bits.view(), places.view()};
  device_->for_each(count, kernel);
  device_->exclusive_sum(places.view());
  Buffer<uint32_t> slots(*device_, device_->read(places.view(), count));
  device_->for_each(count, ListChosenSlots{kernel.choice, slots.view()});
  return slots;
}

Buffer<uint32_t> GasBlocks::list_active(const GasView& gas) {
  return list_chosen(ChooseActiveGas{view(gas), {}});
}

float GasBlocks::largest_radius(const GasView& gas) {
  const View<const BlockBound> bounds = bounded(gas).bounds;
  return device_->reduce(bounds.size(), LargestBlockRadius{bounds}) * ChooseNearBlocks::kWidening;
}

Buffer<uint32_t> GasBlocks::list_near(const GasView& gas, Position shift,
                                      const TargetReach& targets) {
  return list_chosen(ChooseNearBlocks{bounded(gas), shift, targets, {}});
}

uint32_t GasBlocks::next_end(const GasView& gas) {
  const BlocksView blocks = view(gas);
  return device_->reduce(bounds_.size(), FindNextGasEnd{blocks}).tick;
}

}  // namespace weft
