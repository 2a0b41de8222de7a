#pragma once

#include <optional>

#include "libgadget/physics/sph/density_kernels.h"
#include "libgadget/physics/sph/force_kernels.h"
#include "libgadget/physics/sph/gas_sources.h"

namespace weft {

// The sums over the neighbours of the active gas, at one moment. All calls are collective.
class GasSearch {
 public:
  GasSearch(Context& context, const Universe& universe, const SphScheme& scheme, const Step& step,
            const GasView& gas, IndexList active, GasBlocks& blocks, const RadiusLimits& limits);

  // Returns this rank's counts of each DensitySearch::Miss.
  // Also fills `slopes`, unless it is empty; see kDensitySlopeColumn.
  Buffer<uint32_t> find_densities(View<float> slopes);
  // Returns the rate of steps that each of this rank's sources is asked to wake up to, or nothing
  // if all are active.
  Buffer<float> find_forces();
  // The slots of those sources. This is the last call.
  SlotList take_slots() { return sources_.take_slots(); }

 private:
  // Fills in this rank's sources with the kernel, and then the ghosts'.
  template <class Predict, class... Record>
  void gather_sources(const Predict& predict, const Meanwhile& meanwhile, View<Record>... records);
  void build_trees(View<const DensitySource> sources);
  TreeView target_tree() const;
  void sum_forces(const TreeView& targets, const ForceSearch& forces) const;
  double ghosts_reach() const;
  void return_wake_rates(View<float> by_source) const;

  Context* context_;
  const Universe* universe_;
  const SphScheme* scheme_;
  const Step* step_;
  const GasView* gas_;
  size_t target_count_;
  RadiusLimits limits_;

  GasSources sources_;
  Points points_;
  std::optional<Octree> tree_;
  // Unless all points are targets, or the sources have such a tree.
  Points targets_;
  std::optional<Octree> target_tree_;
};

}  // namespace weft
