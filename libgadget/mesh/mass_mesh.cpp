#include "libgadget/mesh/mass_mesh.h"

#include <cmath>

#include "libgadget/core/search.h"
#include "libgadget/mesh/halo_planes.h"

namespace weft {

MassMesh::MassMesh(Context& context, SlabFft& fft, const ParticleView& particles, Position shift,
                   double total_mass)
    : context_(&context),
      fft_(&fft),
      residents_{fft.slabs(), fft.slabs().first(), particles.position, shift} {
  const Phase phase(context.device, "mesh deposit");
  if (context.comm.size() > 1) visit_slabs(particles.position, particles.mass);
  deposit(visit_ ? visit_->mass.view() : particles.mass, total_mass);
  fft.forward(own_planes(), scratch());
}

void MassMesh::visit_slabs(View<const Position> position, View<const float> mass) {
  Device& device = context_->device;
  Buffer<uint64_t> holders(device, position.size());
  device.for_each(holders.size(), FindSlabHolders{residents_, holders.view()});
  LinkList by_holder(device, std::move(holders), context_->comm.size());
  const Route route(*context_, by_holder.cell_counts(device));
  const IndexList order = by_holder.item_at_place.view();
  visit_.emplace(Visit{route, std::move(by_holder.place_of_item),
                       route.send(gather(device, position, order)),
                       route.send(gather(device, mass, order))});
  residents_.position = visit_->position.view();
}

// The 64-bit counts lie a little further on in the same memory as the floats that they become. Each
// wave of the conversion overwrites only counts that an earlier one has read, and what is left over
// serves the FFT as scratch.
void MassMesh::deposit(View<const float> mass, double total_mass) {
  Device& device = context_->device;
  const Slabs& slabs = fft_->slabs();
  const size_t plane = slabs.plane_floats();
  const size_t cells = slabs.floats();
  const size_t first_wave = 8 * ceil_div<size_t>(cells, 31 * 8);
  const size_t counts_begin = (kReadOutHalo - 2 * kDepositHalo) * plane + first_wave;
  const size_t counts_floats = 2 * (cells + 2 * kDepositHalo * plane);
  memory_ =
      Buffer<float>(device, std::max(counts_begin + counts_floats,
                                     cells + 2 * kReadOutHalo * plane + fft_->scratch_floats()));
  const auto counts = memory_.view().subview(counts_begin, counts_floats).as<uint64_t>();

  constexpr double kTotalCounts = 0x1p62;
  device.zero(counts);
  device.for_each(mass.size(),
                  Deposit{residents_, mass, static_cast<float>(kTotalCounts / total_mass), counts});
  HaloPlanes(*context_, slabs, kDepositHalo).add_to_holders(counts);

  const auto mean = static_cast<uint64_t>(kTotalCounts / std::pow(slabs.size, 3));
  for (size_t begin = 0; begin < cells;) {
    const size_t count = std::min(first_wave + begin, cells - begin);
    device.for_each(count,
                    CountsToContrast{counts.subview(kDepositHalo * plane + begin, count), mean,
                                     1 / kTotalCounts, own_planes().subview(begin, count)});
    begin += count;
  }
}

View<float> MassMesh::own_planes() {
  return memory_.view().subview(kReadOutHalo * fft_->slabs().plane_floats(),
                                fft_->slabs().floats());
}

View<float> MassMesh::with_halo() {
  const Slabs& slabs = fft_->slabs();
  return memory_.view().subview(0, slabs.floats() + 2 * kReadOutHalo * slabs.plane_floats());
}

View<float> MassMesh::scratch() {
  return memory_.view().subview(with_halo().size(), fft_->scratch_floats());
}

void MassMesh::transform_back() {
  const Phase phase(context_->device, "mesh read-out");
  fft_->inverse(own_planes(), scratch());
  HaloPlanes(*context_, fft_->slabs(), kReadOutHalo).fill_from_holders(with_halo());
}

template <class Kernel>
Buffer<typename Kernel::Result> MassMesh::read_out() {
  Device& device = context_->device;
  const Phase phase(device, "mesh read-out");
  Buffer<typename Kernel::Result> results(device, residents_.position.size());
  device.for_each(results.size(), Kernel{residents_, with_halo(), results.view()});
  if (!visit_) return results;
  results = visit_->route.reversed().send(results);
  return gather(device, results.view(), visit_->place_of_particle.view());
}

Buffer<float> MassMesh::values_at_particles() { return read_out<ReadValues>(); }

Buffer<Vec3f> MassMesh::gradients_at_particles() { return read_out<ReadGradients>(); }

}  // namespace weft
