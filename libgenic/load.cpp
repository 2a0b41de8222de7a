#include "libgenic/load.h"

#include "libgadget/particles/link_list.h"
#include "libgenic/glass.h"

namespace weft {

Load::Load(Context& context, const Species& species, const Pencils& pencils)
    : device_(&context.device),
      species_(species),
      share_(species.lattice, pencils),
      weights_(context.device, mesh_weights(species.lattice, pencils.slabs.size)) {
  if (species.glass_seed) {
    glass_.emplace(
        send_to_pencils(context, make_glass(context, share_, *species.glass_seed), pencils));
  }
  motions_ = Buffer<Motion>(*device_, glass_ ? glass_->visitors.size() : share_.count);
  device_->zero(motions_.view());
}

Load::Glass Load::send_to_pencils(Context& context, Buffer<Position> position,
                                  const Pencils& pencils) {
  Buffer<uint64_t> holders(*device_, position.size());
  device_->for_each(holders.size(), FindHolders{pencils, position.view(), holders.view()});
  const LinkList by_holder(*device_, std::move(holders), context.comm.size());
  const Route route(context, by_holder.cell_counts(*device_));
  Buffer<Position> visitors =
      route.send(gather(*device_, position.view(), by_holder.item_at_place.view()));
  return {std::move(position), route, by_holder.place_of_item(*device_), std::move(visitors)};
}

void Load::add(const MeshView& mesh, MotionWeights weights) {
  if (glass_) {
    device_->for_each(
        motions_.size(),
        AddMotion<ScatteredPoints>{mesh, {glass_->visitors.view()}, weights, motions_.view()});
  } else {
    device_->for_each(
        motions_.size(),
        AddMotion<LatticePoints>{mesh, {share_, weights_.view()}, weights, motions_.view()});
  }
}

void Load::place(Particles& particles, double mass, double momentum_per_rate) {
  Buffer<Motion> motions = std::move(motions_);
  if (glass_) {
    motions = glass_->route.reversed().send(motions);
    motions = gather(*device_, motions.view(), glass_->place_of_point.view());
  }
  const size_t first_row = particles.size();
  const IndexList rows = particles.append(species_.type, share_.count);
  device_->for_each(share_.count,
                    PlaceParticles{particles.view(rows), share_,
                                   glass_ ? glass_->position.view() : View<Position>(),
                                   motions.view(), static_cast<float>(momentum_per_rate),
                                   static_cast<float>(mass), species_.first_id});
  if (species_.thermal) {
    add_thermal_motion(*device_, *species_.thermal, share_,
                       particles.view().momentum.subview(first_row, share_.count));
  }
}

}  // namespace weft
