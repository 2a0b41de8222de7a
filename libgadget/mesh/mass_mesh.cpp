#include "libgadget/mesh/mass_mesh.h"

#include "libgadget/mesh/deposit.h"
#include "libgadget/mesh/halo_planes.h"

namespace weft {

MassMesh::MassMesh(Context& context, SlabFft& fft, const ParticleView& particles, Position shift,
                   double total_mass)
    : context_(&context),
      fft_(&fft),
      residents_{fft.slabs(), fft.slabs().first(), particles.position, shift} {
  const Phase phase(context.device, "mesh deposit");
  if (context.comm.size() > 1) visit_slabs(particles.position, particles.mass);
  memory_ = Buffer<float>(context.device,
                          fft.slabs().floats() + 2 * kReadOutHalo * fft.slabs().plane_floats());
  deposit_contrast(context, residents_, visit_ ? visit_->mass.view() : particles.mass, total_mass,
                   planes(kDepositHalo));
  fft.forward(planes(0), Buffer<float>(context.device, fft.scratch_floats()).view());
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

View<float> MassMesh::planes(int halo) {
  const Slabs& slabs = fft_->slabs();
  return memory_.view().subview((kReadOutHalo - halo) * slabs.plane_floats(),
                                slabs.floats() + 2 * halo * slabs.plane_floats());
}

void MassMesh::transform_back() {
  const Phase phase(context_->device, "mesh read-out");
  fft_->inverse(planes(0), Buffer<float>(context_->device, fft_->scratch_floats()).view());
  HaloPlanes(*context_, fft_->slabs(), kReadOutHalo).fill_from_holders(planes(kReadOutHalo));
}

template <class Kernel>
Buffer<typename Kernel::Result> MassMesh::read_out() {
  Device& device = context_->device;
  const Phase phase(device, "mesh read-out");
  Buffer<typename Kernel::Result> results(device, residents_.position.size());
  device.for_each(results.size(), Kernel{residents_, planes(kReadOutHalo), results.view()});
  if (!visit_) return results;
  results = visit_->route.reversed().send(results);
  return gather(device, results.view(), visit_->place_of_particle.view());
}

Buffer<float> MassMesh::values_at_particles() { return read_out<ReadValues>(); }

Buffer<Vec3f> MassMesh::gradients_at_particles() { return read_out<ReadGradients>(); }

}  // namespace weft
