#pragma once

#include <optional>

#include "libgadget/comm/route.h"
#include "libgadget/particles/particles.h"
#include "libgenic/load_kernels.h"
#include "libgenic/species.h"

namespace weft {

// One rank's undisplaced points of a species, and the motion that they have gathered from meshes.
class Load {
 public:
  // Collective.
  Load(Context& context, const Species& species, const Pencils& pencils);

  const Species& species() const { return species_; }

  void add(const MeshView& mesh, MotionWeights weights);

  // Collective, and the last call. Appends the points as particles.
  void place(Particles& particles, double mass, double momentum_per_rate);

 private:
  // The points of a glass have left their lattice sites, and visit the ranks that hold their cells.
  struct Glass {
    Buffer<Position> position;
    Route route;
    Buffer<uint32_t> place_of_point;
    Buffer<Position> visitors;
  };
  Glass send_to_pencils(Context& context, Buffer<Position> position, const Pencils& pencils);

  Device* device_;
  Species species_;
  LatticeShare share_;
  Buffer<MeshWeight> weights_;
  std::optional<Glass> glass_;
  Buffer<Motion> motions_;  // of the visitors, for a glass
};

}  // namespace weft
