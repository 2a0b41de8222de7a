// The 64-bit sums exist for only a tile of a few planes at a time, which stays in the cache and
// takes little memory. A link list finds the particles that reach it.
#include "libgadget/mesh/deposit.h"

#include <cmath>

#include "libgadget/mesh/deposit_kernels.h"
#include "libgadget/mesh/halo_planes.h"
#include "libgadget/particles/link_list.h"

namespace weft {
namespace {

constexpr double kTotalCounts = 0x1p62;

LinkList list_by_plane(Device& device, const SlabParticles& particles) {
  Buffer<uint64_t> planes(device, particles.position.size());
  device.for_each(planes.size(), FindPlanes{particles, planes.view()});
  return {device, std::move(planes), static_cast<size_t>(particles.slabs.count())};
}

// The same sums as DepositInPlanes::spread, with one vector addition for each row of a cloud.
void spread_all(const DepositInPlanes deposit) {
  using Shares = float __attribute__((vector_size(16)));
  using Counts = int64_t __attribute__((vector_size(32), aligned(8), may_alias));
  constexpr size_t kAhead = 16;
  const SlabParticles& particles = deposit.particles;
  const size_t skipped = deposit.begin * particles.slabs.plane_floats();
  for (size_t place = 0; place < deposit.rows.size(); ++place) {
    const uint32_t later = deposit.rows[std::min(place + kAhead, deposit.rows.size() - 1)];
    __builtin_prefetch(&particles.position[later]);
    __builtin_prefetch(&deposit.mass[later]);
    const uint32_t particle = deposit.rows[place];
    const auto stencil = particles.stencil<kDepositHalo>(particle);
    if (stencil.columns[0] > stencil.columns[2]) {
      deposit.spread<3>(particle, 0, [](uint64_t& cell, uint64_t share) { cell += share; });
      continue;
    }
    // The fourth lane adds nothing, at worst to the row's padding.
    const Shares z_counts = deposit.mass[particle] * deposit.counts_per_mass *
                            Shares{stencil.z.weight[0], stencil.z.weight[1], stencil.z.weight[2]};
    WEFT_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int plane = stencil.x.cell - particles.first_plane + i;
      if (plane < deposit.begin || plane >= deposit.end) continue;
      WEFT_UNROLL
      for (int j = 0; j < 3; ++j) {
        *reinterpret_cast<Counts*>(&deposit.counts[stencil.node(i - 1, j - 1, -1) - skipped]) +=
            __builtin_convertvector(stencil.x.weight[i] * stencil.y.weight[j] * z_counts, Counts);
      }
    }
  }
}

class Tiles {
 public:
  Tiles(Device& device, const SlabParticles& particles, View<const float> mass, double total_mass,
        View<float> mesh)
      : device_(&device),
        all_{particles, mass, static_cast<float>(kTotalCounts / total_mass), {}, 0, 0, {}},
        mesh_(mesh),
        plane_size_(particles.slabs.plane_floats()),
        planes_(particles.slabs.count() + 2 * kDepositHalo),
        list_(list_by_plane(device, particles)),
        heads_(device.download(list_.heads.view())) {}

  // The whole device works on one tile after another.
  void fill_on_gpu() const {
    constexpr size_t kTileBytes = size_t{1} << 24;
    const int thickness = std::max<int>(kTileBytes / sizeof(uint64_t) / plane_size_, 8);
    Buffer<uint64_t> counts(*device_, std::min(thickness, planes_) * plane_size_);
    device_->zero(counts.view());
    for (int begin = 0; begin < planes_; begin += thickness) {
      const auto [deposit, convert] = tile(begin, thickness, counts.view());
      device_->for_each(DepositInPlanes::kGpuLanes * deposit.rows.size(), deposit);
      device_->for_each(convert.contrast.size(), convert);
    }
  }

  // Each thread has a tile to itself, and needs no atomics.
  void fill_on_cpu() const {
    constexpr int kThickness = 6;
#pragma omp parallel
    {
      const KernelScope scope;
      std::vector<uint64_t> counts;
#pragma omp for schedule(dynamic)
      for (int begin = 0; begin < planes_; begin += kThickness) {
        counts.resize(kThickness * plane_size_);
        const auto [deposit, convert] = tile(begin, kThickness, {counts.data(), counts.size()});
        spread_all(deposit);
        for (size_t i = 0; i < convert.contrast.size(); ++i) convert(i);
      }
    }
  }

  uint64_t mean_counts() const {
    return static_cast<uint64_t>(kTotalCounts / std::pow(all_.particles.slabs.size, 3));
  }

 private:
  std::pair<DepositInPlanes, CountsToContrast> tile(int begin, int thickness,
                                                    View<uint64_t> counts) const {
    DepositInPlanes deposit = all_;
    deposit.begin = begin;
    deposit.end = std::min(begin + thickness, planes_);
    deposit.counts = counts;
    const uint32_t first = heads_[std::max(begin - 2 * kDepositHalo, 0)];
    const uint32_t last = heads_[std::min<size_t>(deposit.end, heads_.size() - 1)];
    deposit.rows = list_.item_at_place.view().subview(first, last - first);
    return {deposit,
            {counts, mean_counts(), 1 / kTotalCounts,
             mesh_.subview(begin * plane_size_, (deposit.end - begin) * plane_size_)}};
  }

  Device* device_;
  DepositInPlanes all_;
  View<float> mesh_;
  size_t plane_size_;
  int planes_;
  LinkList list_;
  std::vector<uint32_t> heads_;
};

}  // namespace

void deposit_contrast(Context& context, const SlabParticles& particles, View<const float> mass,
                      double total_mass, View<float> mesh) {
  const Tiles tiles(context.device, particles, mass, total_mass, mesh);
  context.device.is_gpu() ? tiles.fill_on_gpu() : tiles.fill_on_cpu();
  HaloPlanes(context, particles.slabs, kDepositHalo)
      .add_to_holders(mesh,
                      static_cast<float>(static_cast<double>(tiles.mean_counts()) / kTotalCounts));
}

}  // namespace weft
