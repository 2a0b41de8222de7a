#pragma once

#include <optional>

#include "libgadget/domain/ghosts.h"
#include "libgadget/physics/sph/gas_blocks.h"
#include "libgadget/physics/sph/source_kernels.h"
#include "libgadget/step/module.h"

namespace weft {

// Rising gas slots, and their memory if they need any.
struct SlotList {
  IndexList list;
  Buffer<uint32_t> storage = {};
};

// The gas that may be a neighbour of the active gas: some of this rank's slots, and then ghosts.
class GasSources {
 public:
  // Collective. The active slots rise.
  GasSources(Context& context, const Universe& universe, const Step& step, const GasView& gas,
             IndexList active, GasBlocks& blocks, const RadiusLimits& limits);

  // Whether a search of this much gas leaves any out, so that radii need a limit to their growth.
  static bool may_omit(const Context& context, const GasView& gas, size_t active_count);

  IndexList slots() const { return slots_.list; }
  SlotList take_slots() { return std::move(slots_); }
  size_t size() const { return slots().size() + (ghosts_ ? ghosts_->size() : 0); }
  const std::optional<Ghosts>& ghosts() const { return ghosts_; }  // none on one rank
  // Whether little of the gas of all ranks is active, and only the gas near it was taken.
  bool is_culled() const { return is_culled_; }

  // It needs no ghosts, so it can be made while they travel.
  void build_target_tree();
  // Over the active gas, whose origins are places among the sources; if there is one already.
  std::optional<TreeView> target_tree() const;
  // Enough for gas a billion times denser than the mean.
  int tree_depth() const { return tree_depth_; }

 private:
  struct Spheres {
    Buffer<Position> position;
    Buffer<float> reach;
  };

  Spheres list_spheres(IndexList slots) const;
  Spheres import_visitors(const Spheres& own) const;
  void plant_targets(const Spheres& own, const Spheres& visitors, bool in_order);
  Buffer<float> choose(const Spheres& own, const Spheres& visitors);
  void number_targets();

  Context* context_;
  const Step* step_;
  const GasView* gas_;
  IndexList active_;
  GasBlocks* blocks_;
  RadiusLimits limits_;
  float quanta_per_length_;
  int tree_depth_;

  bool is_culled_ = false;
  SlotList slots_;
  std::optional<Ghosts> ghosts_;
  Points targets_;
  std::optional<Octree> target_tree_;
};

}  // namespace weft
