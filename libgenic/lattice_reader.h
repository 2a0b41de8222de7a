#pragma once

#include "libgadget/comm/route.h"
#include "libgenic/lattice.h"

namespace weft {

// Reads real-space meshes at a rank's lattice points, by cloud-in-cell interpolation.
class LatticeReader {
 public:
  // Collective.
  LatticeReader(Context& context, const Slabs& slabs, const LatticeShare& share);

  // Collective. Sets one component of each point's vector.
  void read(View<const float> mesh, int axis, View<Vec3f> vectors) const;

 private:
  Device* device_;
  Slabs slabs_;
  LatticeShare share_;
  Buffer<MeshWeight> weights_;
  Route to_lower_neighbour_;
};

}  // namespace weft
