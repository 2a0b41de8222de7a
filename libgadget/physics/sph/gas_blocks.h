#pragma once

#include "libgadget/device/buffer.h"
#include "libgadget/physics/sph/block_kernels.h"

namespace weft {

// Remembers, for short runs of gas slots, when their steps end and where they can get to, so that a
// moment with little active gas need not look at the rest. All lists of slots rise.
class GasBlocks {
 public:
  GasBlocks(Device& device, double box)
      : device_(&device), quanta_per_length_(static_cast<float>(kQuantaPerBox / box)) {}

  // After any of the gas may have changed, or been sorted.
  void forget_all();
  // After these particles, of any type, may have been kicked.
  void forget_active(const ParticleView& particles);
  // For a kernel to mark the blocks whose steps it changes. Empty while nothing is known.
  View<uint8_t> stale_marks() { return is_stale_.view(); }

  // At each moment, this comes before the three below.
  Buffer<uint32_t> list_active(const GasView& gas);
  // In quanta. It bounds the radii of the gas that is not active.
  float largest_radius(const GasView& gas);
  // Holds all the gas that may be a neighbour of the targets.
  Buffer<uint32_t> list_near(const GasView& gas, Position shift, const TargetReach& targets);
  // After the steps of this moment have been opened.
  uint32_t next_end(const GasView& gas);

 private:
  BlocksView view(const GasView& gas);
  BlocksView bounded(const GasView& gas);
  template <class Kernel>
  Buffer<uint32_t> list_chosen(Kernel kernel);

  Device* device_;
  float quanta_per_length_;
  // Each is empty while nothing is known.
  Buffer<uint8_t> is_stale_;
  Buffer<uint32_t> next_end_;
  Buffer<BlockBound> bounds_;
};

}  // namespace weft
