#include "libgadget/particles/particles.h"

#include <numeric>

#include "libgadget/device/sort.h"
#include "libgadget/particles/buckets.h"
#include "libgadget/particles/kernels.h"

namespace weft {
namespace {

struct SortedRows {
  Buffer<uint32_t> rows;
  std::vector<uint64_t> counts;  // by top key
};

// The live rows in order. Garbage has the highest top key, so collecting it is a truncation.
SortedRows sort_live_rows(Device& device, const ParticleView& particles, Position shift,
                          bool by_type) {
  const size_t count = particles.tag.size();
  const uint32_t removed_top = by_type ? kTypeCount : 1;
  const SortKey packing(removed_top + 1);
  Buffer<uint64_t> keys(device, count);
  device.for_each(count,
                  MakeHilbertKeys{particles.position.as<const uint32_t>(), shift, keys.view()});
  Buffer<uint32_t> rows(device, count);
  device.for_each(count,
                  AddTopKeys{particles, packing, by_type, removed_top, keys.view(), rows.view()});
  sort_pairs(device, keys, rows);
  auto counts = count_top_keys(device, keys.view(), packing, removed_top);
  rows.truncate(std::reduce(counts.begin(), counts.end()));
  return {std::move(rows), std::move(counts)};
}

}  // namespace

std::vector<uint64_t> count_top_keys(Device& device, View<const uint64_t> keys, SortKey packing,
                                     size_t top_values) {
  return bucket_counts(device, bucket_heads(device, keys, packing.top_shift(), top_values).view());
}

Particles::Particles(Device& device)
    : device_(&device),
      base_(device),
      position_(base_.add_column<Position>("position")),
      momentum_(base_.add_column<Vec3f>("momentum")),
      mass_(base_.add_column<float>("mass")),
      id_(base_.add_column<uint64_t>("id")),
      tag_(base_.add_column<Tag>("tag")),
      slot_(base_.add_column<uint32_t>("slot")),
      queue_counts_(device, 2) {
  for (int type = 0; type < kTypeCount; ++type) slots_.emplace_back(device);
}

ParticleView Particles::view(IndexList active) {
  return {.position = base_[position_],
          .momentum = base_[momentum_],
          .mass = base_[mass_],
          .id = base_[id_],
          .tag = base_[tag_],
          .slot = base_[slot_],
          .active = active,
          .leaving = leaving_.view(),
          .born = {born_.view(), queue_counts_.view().subview(0, 1)},
          .removed = {removed_.view(), queue_counts_.view().subview(1, 1)}};
}

IndexList Particles::append(ParticleType type, size_t count) {
  const IndexList rows = IndexList::run(size(), count);
  base_.resize(size() + count);
  device_->for_each(count, SetTypes{view(rows), type});
  if (has_slot(type)) {
    link_slots(rows, slots(type).size());
    slots(type).resize(slots(type).size() + count);
  }
  return rows;
}

void Particles::link_slots(IndexList rows, size_t first_slot) {
  device_->for_each(rows.size(), LinkSlots{view(rows), static_cast<uint32_t>(first_slot)});
}

void Particles::sort(Position shift) {
  const Phase phase(*device_, "sort");
  base_.reorder(sort_live_rows(*device_, view(), shift, false).rows.view());
  for (int type = 0; type < kTypeCount; ++type) sort_slots(static_cast<ParticleType>(type));
}

void Particles::sort_slots(ParticleType type) {
  Table& table = slots(type);
  if (table.size() == 0) return;
  // A slot whose owner is gone keeps a key of all ones.
  Buffer<uint64_t> owners(*device_, table.size());
  Buffer<uint32_t> order(*device_, table.size());
  device_->fill_bytes(owners.view().data(), 0xff, owners.size() * sizeof(uint64_t));
  device_->zero(order.view());
  device_->for_each(size(), KeySlotsByOwner{view(), type, owners.view(), order.view()});
  sort_pairs(*device_, owners, order, 0, 32);
  order.truncate(count_top_keys(*device_, owners.view(), SortKey(2), 1)[0]);
  table.reorder(order.view());
  device_->for_each(table.size(), PointOwnersAtSlots{view(), owners.view()});
}

IndexList Particles::ByType::of(ParticleType type) const {
  const auto* own = &counts[static_cast<int>(type)];
  return rows.view().subview(std::reduce(counts.data(), own), *own);
}

Particles::ByType Particles::order_by_type() {
  auto [rows, counts] = sort_live_rows(*device_, view(), {}, true);
  ByType result{std::move(rows), {}};
  std::copy(counts.begin(), counts.end(), result.counts.begin());
  return result;
}

TypeCounts Particles::count_types() {
  Buffer<uint8_t> types(*device_, size());
  device_->for_each(size(), ListTypes{view(), types.view()});
  TypeCounts counts{};
  std::copy_n(device_->histogram(types.view()).begin(), kTypeCount, counts.begin());
  return counts;
}

void Particles::open_queues(size_t capacity) {
  born_ = Buffer<Birth>(*device_, capacity);
  removed_ = Buffer<uint32_t>(*device_, capacity);
  device_->zero(queue_counts_.view());
  has_open_queues_ = true;
}

Particles::Changes Particles::close_queues() {
  Device& device = *device_;
  const auto queued = device.download(queue_counts_.view());
  if (std::max(queued[0], queued[1]) > born_.size()) {
    throw std::logic_error(
        "kernels queued more births or removals than the queues were opened for");
  }
  has_open_queues_ = false;
  const size_t count = queued[0];
  const Buffer<Birth> births = std::move(born_);
  Changes changes{IndexList::run(size(), count), {device, count}, std::move(removed_)};
  changes.removed.truncate(queued[1]);
  if (count == 0) return changes;

  const SortKey packing(kTypeCount);
  Buffer<uint64_t> keys(device, count);
  Buffer<uint32_t> order(device, count);
  device.for_each(count, MakeBirthKeys{births.view(), packing, keys.view(), order.view()});
  sort_pairs(device, keys, order);
  device.for_each(count, ListParents{births.view(), order.view(), changes.parents.view()});

  Buffer<uint32_t> inherited(device, count * base_.record_layout().words);
  device.pack(base_.record_layout(), changes.parents.view(), inherited.view());
  const auto counts = count_top_keys(device, keys.view(), packing, kTypeCount);
  for (size_t index = 0, done = 0; index < counts.size(); done += counts[index++]) {
    const auto type = static_cast<ParticleType>(index);
    const size_t first_slot = slots(type).size();
    const IndexList rows = append(type, counts[index]);
    const RecordLayout layout = base_.record_layout();
    device.unpack(layout, rows,
                  inherited.view().subview(done * layout.words, rows.size() * layout.words));
    link_slots(rows, first_slot);
  }
  device.for_each(count, NameNewborn{view(changes.born), births.view(), order.view()});
  return changes;
}

}  // namespace weft
