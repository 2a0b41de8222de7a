#include "libgenic/lattice_reader.h"

#include "libgenic/displacement_kernels.h"

namespace weft {
namespace {

// One plane, for the rank that holds the plane below it.
Counts first_plane_counts(const Slabs& slabs) {
  Counts planes(slabs.ranks);
  if (slabs.count() > 0) planes[slabs.holder_of((slabs.first() + slabs.size - 1) % slabs.size)] = 1;
  return planes;
}

}  // namespace

LatticeReader::LatticeReader(Context& context, const Slabs& slabs, const LatticeShare& share)
    : device_(&context.device),
      slabs_(slabs),
      share_(share),
      weights_(context.device, mesh_weights(share.lattice, slabs.size)),
      to_lower_neighbour_(context, first_plane_counts(slabs)) {}

void LatticeReader::read(View<const float> mesh, int axis, View<Vec3f> vectors) const {
  Buffer<float> plane_above(*device_, to_lower_neighbour_.arrivals() * slabs_.plane_floats());
  to_lower_neighbour_.send(mesh, plane_above.view(), slabs_.plane_floats());
  device_->for_each(share_.count, ReadAtLattice{slabs_, share_, weights_.view(), mesh,
                                                plane_above.view(), axis, vectors});
}

}  // namespace weft
