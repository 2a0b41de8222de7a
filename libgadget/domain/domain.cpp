#include "libgadget/domain/domain.h"

#include <algorithm>
#include <bit>

#include "libgadget/comm/route.h"
#include "libgadget/core/search.h"
#include "libgadget/device/sort.h"
#include "libgadget/domain/balance.h"
#include "libgadget/domain/kernels.h"
#include "libgadget/domain/regions.h"

namespace weft {
namespace {

// A bounded number, however many particles there are.
std::vector<WorkSample> sample_work(Device& device, const ParticleView& particles,
                                    View<const uint32_t> work) {
  constexpr size_t kMaxSamples = 4096;
  const size_t stride = particles.tag.size() / kMaxSamples + 1;
  Buffer<WorkSample> samples(device, ceil_div(particles.tag.size(), stride));
  device.for_each(samples.size(), SampleWork{particles, work, stride, samples.view()});
  return device.download(samples.view());
}

}  // namespace

DomainView Domain::view() const {
  return {foreign_.view(), static_cast<uint32_t>(context_->comm.rank())};
}

void Domain::rebalance(const ParticleView& particles, View<const uint32_t> work) {
  Device& device = context_->device;
  const Communicator& comm = context_->comm;
  ends_ = {keys_per_cell(0)};
  if (comm.size() == 1) return;
  const Phase phase(device, "domain");
  const std::vector<WorkSample> samples = sample_work(device, particles, work);
  offset_ = choose_offset(comm, samples);
  ends_ = cut_curve(comm, samples, offset_);
  foreign_ = Buffer<Region>(device, foreign_regions(ends_, offset_, comm.rank()));
}

Position Domain::mesh_shift(Position shift, uint32_t cells) const {
  if (context_->comm.size() == 1) return shift;
  const uint32_t within_cell = (shift.x - offset_.x) * cells;  // the whole cells overflow
  return {offset_.x + within_cell / cells, shift.y, shift.z};
}

void Domain::exchange(Particles& particles, size_t round_bytes) {
  if (context_->comm.size() == 1) return;
  const Phase phase(context_->device, "domain");
  const TypeCounts own = particles.count_types();
  const Counts totals = context_->comm.sum(Counts(own.begin(), own.end()));
  for (int type = 0; type < kTypeCount; ++type) {
    if (totals[type] > 0) exchange_type(particles, static_cast<ParticleType>(type), round_bytes);
  }
}

void Domain::exchange_type(Particles& particles, ParticleType type, size_t round_bytes) {
  Device& device = context_->device;
  const Communicator& comm = context_->comm;
  {
    Buffer<uint8_t> flags(device, particles.size());
    device.for_each(flags.size(), FlagLeaving{particles.view(), view(), type, flags.view()});
    particles.set_leaving(select_at_least(device, flags.view(), 1));
  }
  const size_t leaving = particles.view().leaving.size();
  Table& base = particles.base();
  Table& slots = particles.slots(type);
  const size_t record_bytes =
      sizeof(uint32_t) * (base.record_layout().words + slots.record_layout().words);
  const size_t per_round = std::max<size_t>(round_bytes / record_bytes, 1);
  const SortKey packing(comm.size());

  for (size_t round = 0, rounds = comm.max(ceil_div(leaving, per_round)); round < rounds; ++round) {
    const size_t first = std::min(round * per_round, leaving);
    const size_t count = std::min(per_round, leaving - first);
    Buffer<uint64_t> keys(device, count);
    Buffer<uint32_t> rows(device, count);
    device.for_each(count, KeyByDestination{particles.view(), view(), packing, first, keys.view(),
                                            rows.view()});
    sort_pairs(device, keys, rows, 64 - std::bit_width(comm.size() - 1U));
    const Route route(*context_, count_top_keys(device, keys.view(), packing, comm.size()));

    const size_t first_slot = slots.size();
    const IndexList arrivals = particles.append(type, route.arrivals());
    route.send(base.record_layout(), rows.view(), base.record_layout(), arrivals);
    if (!has_slot(type)) continue;
    particles.link_slots(arrivals, first_slot);
    Buffer<uint32_t> slot_rows(device, count);
    device.for_each(count, ListSlots{particles.view(rows.view()), slot_rows.view()});
    route.send(slots.record_layout(), slot_rows.view(), slots.record_layout(),
               IndexList::run(first_slot, arrivals.size()));
  }
  device.for_each(leaving, MarkLeft{particles.view()});
  particles.set_leaving({});
}

void move_into_domains(Domain& domain, Particles& particles) {
  // The cuts are made from samples, which stand for their neighbours along the curve.
  particles.sort();
  domain.rebalance(particles.view(), {});
  domain.exchange(particles);
  particles.sort();
}

}  // namespace weft
