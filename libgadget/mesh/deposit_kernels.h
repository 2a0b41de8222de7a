#pragma once

#include "libgadget/core/atomic.h"
#include "libgadget/mesh/cloud_kernels.h"

namespace weft {

struct FindPlanes {
  SlabParticles particles;
  View<uint64_t> planes;

  WEFT_HD void operator()(size_t i) const {
    planes[i] = particles.plane(i) - particles.first_plane;
  }
};

// Adds clouds to the planes [begin, end) of a slab with its halo. The sums are integers, so they do
// not depend on the order.
struct DepositInPlanes {
  SlabParticles particles;
  View<const float> mass;
  float counts_per_mass;
  View<const uint32_t> rows;  // of the particles that reach these planes
  int begin;
  int end;
  View<uint64_t> counts;  // from plane `begin` on

  // On a GPU, three neighbouring lanes share a cloud and add to neighbouring cells.
  static constexpr int kGpuLanes = 3;
  WEFT_HD void operator()(size_t i) const {
    const auto add = [](uint64_t& cell, uint64_t share) { atomic_add(cell, share); };
    spread<1>(rows[i / kGpuLanes], static_cast<int>(i % kGpuLanes), add);
  }

  template <int kColumns, class Add>
  WEFT_HD void spread(uint32_t particle, int first_column, Add add) const {
    const auto stencil = particles.stencil<kDepositHalo>(particle);
    const size_t skipped = begin * particles.slabs.plane_floats();
    float z_counts[kColumns];
    uint32_t columns[kColumns];
    WEFT_UNROLL
    for (int k = 0; k < kColumns; ++k) {
      const Vec3f weights{stencil.z.weight[0], stencil.z.weight[1], stencil.z.weight[2]};
      const Position places{stencil.columns[0], stencil.columns[1], stencil.columns[2]};
      z_counts[k] = mass[particle] * counts_per_mass * weights[first_column + k];
      columns[k] = places[first_column + k];
    }
    WEFT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int plane = stencil.x.cell - particles.first_plane + i;
      if (plane < begin || plane >= end) continue;
      WEFT_UNROLL
      for (int n = 0; n < 3 * kColumns; ++n) {
        const int j = n / kColumns;
        const float share = stencil.x.weight[i] * stencil.y.weight[j] * z_counts[n % kColumns];
        add(counts[stencil.planes[i] - skipped + (stencil.rows[j] + columns[n % kColumns])],
            static_cast<int64_t>(share));
      }
    }
  }
};

// Leaves the counts at zero for the next planes. Without the mean, floats keep more of a weak
// contrast; halo planes have it too, and lose it when they are added.
struct CountsToContrast {
  View<uint64_t> counts;
  uint64_t mean;
  float fraction_per_count;
  View<float> contrast;

  WEFT_HD void operator()(size_t i) const {
    contrast[i] = static_cast<float>(static_cast<int64_t>(counts[i] - mean)) * fraction_per_count;
    counts[i] = 0;
  }
};

struct AddPlane {
  View<const float> from;
  float offset;
  View<float> to;

  WEFT_HD void operator()(size_t i) const { to[i] += from[i] + offset; }
};

}  // namespace weft
