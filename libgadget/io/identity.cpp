#include "libgadget/io/identity.h"

#include <bit>

#include "libgadget/comm/route.h"
#include "libgadget/device/sort.h"
#include "libgadget/io/kernels.h"
#include "libgadget/particles/particles.h"

namespace weft {
namespace {

// Equal IDs arrive on one rank.
Buffer<uint64_t> collect_equal_ids(Context& context, View<const uint64_t> ids) {
  Device& device = context.device;
  const uint32_t ranks = context.comm.size();
  if (ranks == 1) return gather(device, ids, IndexList::run(0, ids.size()));
  const SortKey packing(ranks);
  Buffer<uint64_t> keys(device, ids.size());
  Buffer<uint32_t> rows(device, ids.size());
  device.for_each(ids.size(), KeyByIdOwner{ids, ranks, packing, keys.view(), rows.view()});
  sort_pairs(device, keys, rows, 64 - static_cast<int>(std::bit_width(ranks - 1)));
  const Route route(context, count_top_keys(device, keys.view(), packing, ranks));
  keys = {};
  return route.send(gather(device, ids, rows.view()));
}

}  // namespace

uint64_t run_identifier(Context& context, const ParticleView& particles) {
  const uint64_t own = context.device.reduce(particles.id.size(), SumDigests{particles});
  return context.comm.sum(own) | 1;
}

std::optional<uint64_t> find_repeated_id(Context& context, View<const uint64_t> ids) {
  Device& device = context.device;
  Buffer<uint64_t> sorted = collect_equal_ids(context, ids);
  Buffer<uint32_t> unused(device, sorted.size());
  device.zero(unused.view());
  const uint64_t used_bits = device.reduce(sorted.size(), UniteBits{sorted.view()});
  sort_pairs(device, sorted, unused, 0, static_cast<int>(std::bit_width(used_bits)));
  const auto repeat = device.reduce(sorted.size(), FindRepeat{sorted.view()});
  if (context.comm.sum(repeat.count) == 0) return std::nullopt;
  return context.comm.min(repeat.least);
}

}  // namespace weft
