#include "libgadget/physics/fof/numbering.h"

#include <bit>
#include <numeric>
#include <tuple>

#include "libgadget/domain/balance.h"
#include "libgadget/io/download.h"

namespace weft::fof {
namespace {

// Carries items in host memory to the writers of their pieces, and an answer to each back.
class ToWriters {
 public:
  // An item belongs to the first piece whose end is above its key.
  ToWriters(const Communicator& comm, const std::vector<uint64_t>& keys,
            const std::vector<uint64_t>& ends)
      : comm_(comm), writers_(keys.size()), order_(keys.size()), sent_(comm.size()) {
    const PiecePlan plan{ends.size(), sent_.size()};
    for (size_t i = 0; i < keys.size(); ++i) {
      writers_[i] = plan.writer_of(std::ranges::upper_bound(ends, keys[i]) - ends.begin());
      ++sent_.at(writers_[i]);
    }
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](size_t i) { return writers_[i]; });
    received_ = comm.transpose(sent_);
  }

  int writer_of(size_t item) const { return writers_[item]; }
  // In which the items leave.
  const std::vector<size_t>& order() const { return order_; }

  template <class T>
  std::vector<T> send(std::vector<T> items) const {
    if (comm_.size() == 1) return items;
    std::vector<T> leaving(items.size());
    for (size_t i = 0; i < order_.size(); ++i) leaving[i] = items[order_[i]];
    items.resize(total(received_));
    comm_.exchange(leaving.data(), sent_, items.data(), received_, sizeof(T));
    return items;
  }
  template <class T>
  std::vector<T> answer(const std::vector<T>& answers) const {
    std::vector<T> arrived(order_.size());
    comm_.exchange(answers.data(), received_, arrived.data(), sent_, sizeof(T));
    std::vector<T> own(order_.size());
    for (size_t i = 0; i < order_.size(); ++i) own[order_[i]] = arrived[i];
    return own;
  }

 private:
  Communicator comm_;
  std::vector<int> writers_;
  std::vector<size_t> order_;
  Counts sent_;
  Counts received_;
};

// They never fall along the catalogue.
std::vector<uint64_t> order_keys(const Communicator& comm, const std::vector<Halo>& halos) {
  uint64_t id_bits = 0;
  for (const Halo& halo : halos) id_bits |= halo.lowest_id;
  const int dropped = std::max<int>(std::bit_width(comm.max(id_bits)), 32) - 32;
  std::vector<uint64_t> keys(halos.size());
  std::ranges::transform(halos, keys.begin(), [&](const Halo& halo) {
    return (std::max<uint64_t>(INT32_MAX, halo.length) - halo.length) << 32 |
           halo.lowest_id >> dropped;
  });
  return keys;
}

// IDs count even if they are not listed, so that groups that are found again get the same pieces.
std::vector<uint64_t> cut_into_pieces(const Communicator& comm, const std::vector<Halo>& halos,
                                      const std::vector<uint64_t>& keys, Splitting splitting) {
  std::vector<WeightedKey> weighted(halos.size());
  uint64_t bytes = 0;
  for (size_t i = 0; i < halos.size(); ++i) {
    weighted[i] = {keys[i], sizeof(Halo) + sizeof(uint64_t) * halos[i].length};
    bytes += weighted[i].weight;
  }
  bytes = comm.sum(bytes);
  const uint64_t pieces = std::max(splitting.piece_count, bytes / splitting.piece_bytes + 1);
  return cut_evenly(comm, std::move(weighted), bytes > splitting.above_bytes ? pieces : 1);
}

PieceEnds count_pieces(const Communicator& comm, const std::vector<uint64_t>& keys,
                       const std::vector<uint64_t>& cuts) {
  PieceEnds ends(cuts.size());
  for (const uint64_t key : keys) ++ends[std::ranges::upper_bound(cuts, key) - cuts.begin()];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  return comm.sum(ends);
}

void gather_member_ids(Context& context, const Members& members, const ToWriters& to_writers,
                       GroupCatalogue& catalogue) {
  const Communicator& comm = context.comm;
  const size_t count = members.groups().element_count();
  Buffer<uint64_t> ids(context.device, count);
  context.device.reduce(count, KeyById{members.view(), ids.view()});
  Counts sent(comm.size());
  if (comm.size() > 1) {
    std::vector<uint32_t> places;
    for (const size_t group : to_writers.order()) {
      const uint32_t begin = members.type_heads()[group * kTypeCount];
      const uint32_t end = members.type_heads()[(group + 1) * kTypeCount];
      for (uint32_t place = begin; place < end; ++place) places.push_back(place);
      sent[to_writers.writer_of(group)] += end - begin;
    }
    ids = gather(context.device, ids.view(), Buffer<uint32_t>(context.device, places).view());
  }
  const Counts received = comm.transpose(sent);
  const size_t arrivals = total(received);
  catalogue.member_memory = std::make_shared<HostMemory>();
  uint32_t* const gathered = catalogue.member_memory->words(2 * (arrivals + count)).data();
  uint32_t* const own = gathered + 2 * arrivals;
  download_rows(context.device, RecordLayout::of(ids.view()), IndexList::run(0, count), own);
  comm.exchange(own, sent, gathered, received, sizeof(uint64_t));
  catalogue.member_ids = {reinterpret_cast<const uint64_t*>(gathered),
                          comm.size() > 1 ? arrivals : count};
  catalogue.total_ids = comm.sum<uint64_t>(count);
}

// The members of each type in the groups of the lower ranks.
std::array<int64_t, kTypeCount> first_offsets(const Communicator& comm,
                                              const std::vector<Halo>& halos) {
  using Lengths = std::array<int64_t, kTypeCount>;
  const auto add = [](Lengths sum, const Lengths& more) {
    std::ranges::transform(sum, more, sum.begin(), std::plus());
    return sum;
  };
  Lengths own{};
  for (const Halo& halo : halos) own = add(own, halo.lengths);
  const std::vector<Lengths> all = comm.all_gather(own);
  return std::accumulate(all.begin(), all.begin() + comm.rank(), Lengths{}, add);
}

// Sorts the halos and sets their offsets. The placements are in the order in which they came.
std::vector<Placement> put_in_order(std::vector<Halo>& halos, uint64_t first_number,
                                    std::array<int64_t, kTypeCount> offsets) {
  uint64_t members = 0;
  for (Halo& halo : halos) halo.first_member = std::exchange(members, members + halo.length);
  std::vector<uint32_t> order(narrow<int32_t>(halos.size()));
  std::iota(order.begin(), order.end(), 0);
  // The position decides if IDs repeat.
  std::ranges::sort(order, {}, [&](uint32_t index) {
    const Halo& halo = halos[index];
    return std::tuple(-halo.length, halo.lowest_id, halo.position.x, halo.position.y,
                      halo.position.z);
  });
  std::vector<Placement> placements(halos.size());
  std::vector<Halo> sorted;
  sorted.reserve(halos.size());
  for (const uint32_t index : order) {
    placements[index].number = first_number + sorted.size();
    std::ranges::copy(offsets, placements[index].first_row);
    Halo& halo = sorted.emplace_back(halos[index]);
    halo.offsets = offsets;
    for (int type = 0; type < kTypeCount; ++type) offsets[type] += halo.lengths[type];
  }
  halos = std::move(sorted);
  return placements;
}

// How many members of an earlier group are now in one group.
struct Overlap {
  uint64_t earlier_group;
  Descendant now;
};

std::vector<Overlap> find_overlaps(Device& device, const Members& members,
                                   const std::vector<Placement>& placements,
                                   uint64_t earlier_count) {
  const size_t count = members.groups().element_count();
  Buffer<uint64_t> keys(device, count);
  members.groups().for_each(KeyByEarlierGroup{members.view(), keys.view()});
  Buffer<uint32_t> values(device, count);
  device.zero(values.view());
  // The present groups are in order already.
  sort_pairs(device, keys, values, 32, 32 + std::bit_width(earlier_count));
  values = run_starts(device, keys.view());
  const auto pairs = device.download(gather(device, keys.view(), values.view()).view());
  auto starts = device.download(values.view());
  starts.push_back(count);
  std::vector<Overlap> overlaps;
  for (size_t run = 0; run < pairs.size(); ++run) {
    if (pairs[run] >> 32 == 0) continue;
    overlaps.push_back(
        {(pairs[run] >> 32) - 1,
         {placements[static_cast<uint32_t>(pairs[run])].number, starts[run + 1] - starts[run]}});
  }
  return overlaps;
}

}  // namespace

std::vector<Placement> number_groups(Context& context, const Members& members,
                                     std::vector<Halo> halos, Splitting splitting,
                                     bool lists_members, GroupCatalogue& catalogue) {
  const Communicator& comm = context.comm;
  const std::vector<uint64_t> keys = order_keys(comm, halos);
  const std::vector<uint64_t> cuts = cut_into_pieces(comm, halos, keys, splitting);
  catalogue.share = {count_pieces(comm, keys, cuts), comm};
  narrow<uint32_t>(catalogue.share.ends.back());
  const ToWriters to_writers(comm, keys, cuts);
  catalogue.halos = to_writers.send(std::move(halos));
  if (lists_members) gather_member_ids(context, members, to_writers, catalogue);
  return to_writers.answer(put_in_order(catalogue.halos, catalogue.share.groups().begin,
                                        first_offsets(comm, catalogue.halos)));
}

// Of two that hold equally many, the larger group wins.
std::vector<Descendant> find_descendants(Context& context, const Members& members,
                                         const std::vector<Placement>& placements,
                                         const PieceEnds& earlier) {
  if (earlier.back() == 0) return {};
  const auto overlaps = find_overlaps(context.device, members, placements, earlier.back());
  std::vector<uint64_t> keys(overlaps.size());
  std::ranges::transform(overlaps, keys.begin(), &Overlap::earlier_group);
  const RowRange own = CatalogueShare(earlier, context.comm).groups();
  std::vector<Descendant> chosen(own.size());
  for (const auto& [earlier_group, now] : ToWriters(context.comm, keys, earlier).send(overlaps)) {
    Descendant& best = chosen.at(earlier_group - own.begin);
    if (std::pair(now.shared_members, -now.group) > std::pair(best.shared_members, -best.group))
      best = now;
  }
  return chosen;
}

}  // namespace weft::fof
