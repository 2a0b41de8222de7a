#pragma once

#include <optional>

#include "libgadget/domain/ghosts.h"
#include "libgadget/physics/sph/density_kernels.h"
#include "libgadget/step/module.h"
#include "libgadget/tree/neighbours.h"

namespace weft {

// The active gas and all that may be its neighbours, at one moment. Sources are numbered by slot,
// with the ghosts after them. All calls are collective.
class GasSearch {
 public:
  // No radius may exceed `largest_radius`, since ghosts come from no further.
  GasSearch(Context& context, const Universe& universe, const SphScheme& scheme, const Step& step,
            const GasView& gas, float largest_radius);

  // Returns this rank's counts of each DensitySearch::Miss.
  Buffer<uint32_t> find_densities();
  // Returns the rate of steps that each slot is asked to wake up to, or nothing if all are active.
  Buffer<float> find_forces();

 private:
  size_t source_count() const { return gas_->size() + (ghosts_ ? ghosts_->size() : 0); }
  // Fills in this rank's sources with the kernel, and then the ghosts'.
  template <class Predict, class... Record>
  void gather_sources(const Predict& predict, View<Record>... records);
  Buffer<DensitySource> density_sources();
  void find_ghosts(View<const DensitySource> own);
  void build_trees(View<const DensitySource> sources);
  bool has_targets() const { return target_count_ > 0; }
  NeighbourSearch search() const;

  Context* context_;
  const Universe* universe_;
  const SphScheme* scheme_;
  const Step* step_;
  const GasView* gas_;
  float largest_radius_;

  std::optional<Ghosts> ghosts_;
  Points points_;
  std::optional<Octree> tree_;
  // Unless all points are targets.
  Points targets_;
  std::optional<Octree> target_tree_;
  size_t target_count_ = 0;
};

}  // namespace weft
