#include "libgadget/mesh/halo_planes.h"

#include "libgadget/mesh/deposit_kernels.h"

namespace weft {
namespace {

// Calls visit(place in the borrower's mesh, plane) for the halo planes that `holder` holds.
template <class Visit>
void for_borrowed_planes(const Slabs& slabs, int width, int borrower, int holder, Visit visit) {
  const int count = slabs.count_of(borrower);
  for (int i = 0; count > 0 && i < 2 * width; ++i) {
    const int place = i < width ? i : i + count;
    const int plane = (slabs.first_of(borrower) - width + place + slabs.size) % slabs.size;
    if (slabs.holder_of(plane) == holder) visit(place, plane);
  }
}

}  // namespace

HaloPlanes::HaloPlanes(Context& context, const Slabs& slabs, int width)
    : device_(&context.device), plane_size_(slabs.plane_floats()), to_holders_(context, {}, {}) {
  Counts borrowed(slabs.ranks);
  Counts lent(slabs.ranks);
  for (int peer = 0; peer < slabs.ranks; ++peer) {
    for_borrowed_planes(slabs, width, slabs.rank, peer, [&](int place, int /*plane*/) {
      halo_planes_.push_back(place);
      ++borrowed[peer];
    });
    for_borrowed_planes(slabs, width, peer, slabs.rank, [&](int /*place*/, int plane) {
      held_planes_.push_back(plane - slabs.first() + width);
      ++lent[peer];
    });
  }
  to_holders_ = Route(context, borrowed, lent);
}

Buffer<float> HaloPlanes::collect(View<float> mesh, const std::vector<int>& planes) const {
  Buffer<float> collected(*device_, planes.size() * plane_size_);
  for (size_t i = 0; i < planes.size(); ++i) {
    device_->copy(collected.view().subview(i * plane_size_, plane_size_),
                  mesh.subview(planes[i] * plane_size_, plane_size_));
  }
  return collected;
}

void HaloPlanes::add_to_holders(View<float> mesh, float offset) const {
  const Buffer<float> arrived = to_holders_.send(collect(mesh, halo_planes_), plane_size_);
  for (size_t i = 0; i < held_planes_.size(); ++i) {
    device_->for_each(plane_size_,
                      AddPlane{arrived.view().subview(i * plane_size_, plane_size_), offset,
                               mesh.subview(held_planes_[i] * plane_size_, plane_size_)});
  }
}

void HaloPlanes::fill_from_holders(View<float> mesh) const {
  const Buffer<float> arrived =
      to_holders_.reversed().send(collect(mesh, held_planes_), plane_size_);
  for (size_t i = 0; i < halo_planes_.size(); ++i) {
    device_->copy(mesh.subview(halo_planes_[i] * plane_size_, plane_size_),
                  arrived.view().subview(i * plane_size_, plane_size_));
  }
}

}  // namespace weft
