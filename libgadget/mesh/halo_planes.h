#pragma once

#include <vector>

#include "libgadget/comm/route.h"
#include "libgadget/mesh/slabs.h"

namespace weft {

// Traffic between the planes on either side of a slab and the ranks that hold them, which may be
// this one, or several if slabs are thin. The mesh includes these planes. Collective.
class HaloPlanes {
 public:
  HaloPlanes(Context& context, const Slabs& slabs, int width);

  // Adds `offset` to each value on the way.
  void add_to_holders(View<float> mesh, float offset) const;
  void fill_from_holders(View<float> mesh) const;

 private:
  Buffer<float> collect(View<float> mesh, const std::vector<int>& planes) const;

  Device* device_;
  size_t plane_size_;
  // Places in the mesh, in the order in which they travel.
  std::vector<int> halo_planes_;
  std::vector<int> held_planes_;
  Route to_holders_;
};

}  // namespace weft
