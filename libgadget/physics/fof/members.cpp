#include "libgadget/physics/fof/members.h"

#include <bit>

#include "libgadget/particles/buckets.h"

namespace weft::fof {

Members::Members(Context& context, const MemberColumns& columns, Buffer<uint64_t> labels,
                 uint32_t least_members)
    : context_(&context), columns_(columns) {
  Device& device = context.device;
  const View<const uint64_t> row_labels = labels.view().subview(0, columns.particles.tag.size());
  const Buffer<uint64_t> guest_labels = receive_guests(row_labels);
  const OwnLabels own{row_labels, guest_labels.view(), static_cast<uint32_t>(context.comm.rank())};
  const size_t candidates = narrow<uint32_t>(view().candidates.size());

  Buffer<uint32_t> by_label(device, labels.size() + 1);
  device.zero(by_label.view());
  device.for_each(candidates, CountByLabel{own, by_label.view()});
  device.for_each(labels.size(), KeepLargeCounts{least_members, by_label.view()});
  device.exclusive_sum(by_label.view());
  items_ = select_flagged(device, candidates, FlagMembers{own, by_label.view(), {}});
  sort_members(own, by_label.view());

  std::vector<uint32_t> heads;
  for (size_t i = 0; i < type_heads_.size(); i += kTypeCount) heads.push_back(type_heads_[i]);
  groups_.emplace(device, heads);
}

Buffer<uint64_t> Members::receive_guests(View<const uint64_t> row_labels) {
  Device& device = context_->device;
  const Communicator& comm = context_->comm;
  if (comm.size() == 1) return {};
  sent_rows_ =
      select_flagged(device, row_labels.size(),
                     FlagForeignLabels{row_labels, static_cast<uint32_t>(comm.rank()), {}});
  Buffer<uint64_t> sent_labels = gather(device, row_labels, sent_rows_.view());
  sort_pairs(device, sent_labels, sent_rows_, 32, 32 + std::bit_width<unsigned>(comm.size()));
  route_.emplace(
      *context_,
      bucket_counts(device, bucket_heads(device, sent_labels.view(), 32, comm.size()).view()));

  Buffer<Member> leaving(device, sent_rows_.size());
  device.for_each(leaving.size(), PackGuests{{{columns_, {}}, sent_rows_.view()}, leaving.view()});
  guests_ = route_->send(leaving);
  return route_->send(sent_labels);
}

void Members::sort_members(const OwnLabels& labels, View<const uint32_t> groups_before) {
  Device& device = context_->device;
  const size_t buckets = size_t{device.read(groups_before, groups_before.size() - 1)} * kTypeCount;
  Buffer<uint64_t> keys(device, items_.size());
  const uint64_t id_bits = device.reduce(keys.size(), KeyById{view(), keys.view()});
  sort_pairs(device, keys, items_, 0, std::bit_width(id_bits));
  device.for_each(keys.size(), KeyByGroupAndType{view(), labels, groups_before, keys.view()});
  sort_pairs(device, keys, items_, 0, std::bit_width(buckets));
  type_heads_ = device.download(bucket_heads(device, keys.view(), 0, buckets).view());
}

Membership Members::tell_particles(const std::vector<Placement>& placements) const {
  Device& device = context_->device;
  const Candidates candidates = view().candidates;
  Membership told{{device, candidates.size()}, {device, candidates.size()}};
  device.fill_bytes(told.snapshot_rows.view().data(), 0xff, candidates.size() * sizeof(uint64_t));
  device.zero(told.groups.view());
  const Buffer<uint32_t> type_heads(device, type_heads_);
  const Buffer<Placement> of_groups(device, placements);
  groups_->for_each(PlaceMembers{view(), type_heads.view(), of_groups.view(),
                                 told.snapshot_rows.view(), told.groups.view()});
  if (route_) {
    const RecordLayout layout = RecordLayout::of(told.snapshot_rows.view(), told.groups.view());
    route_->reversed().send(layout, IndexList::run(candidates.row_count(), guests_.size()), layout,
                            sent_rows_.view());
  }
  told.snapshot_rows.truncate(candidates.row_count());
  told.groups.truncate(candidates.row_count());
  return told;
}

}  // namespace weft::fof
