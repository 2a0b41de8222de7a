#pragma once

#include "libgadget/physics/gravity/long_range_kernels.h"
#include "libgadget/physics/gravity/settings.h"
#include "libgadget/physics/gravity/shared_mesh.h"

namespace weft {

// The part of gravity that the mesh carries.
class LongRange {
 public:
  LongRange(Context& context, const GravitySettings& settings, const Universe& universe);

  struct Result {
    Buffer<Vec3f> acceleration;
    Buffer<float> potential;            // lacks only the pair sum; empty unless asked for
    std::vector<SpectrumBin> spectrum;  // in Mpc/h, for snapshots
  };
  // Collective, on all particles.
  Result solve(const Step& step, bool with_potential);

  SharedMesh& shared() { return shared_; }

 private:
  double potential_unit() const;
  void tabulate_influence();
  void apply_influence(View<Complex> modes, View<float> companion_ratios);

  Context* context_;
  GravitySettings settings_;
  const Universe* universe_;
  MeshFft fft_;
  InfluenceLayout layout_;
  Buffer<float> influence_;
  SharedMesh shared_{&fft_};
};

}  // namespace weft
