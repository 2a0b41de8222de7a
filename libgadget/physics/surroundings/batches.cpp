#include "libgadget/physics/surroundings/batches.h"

namespace weft {

void search_in_batches(Context& context, const Universe& universe, const Step& step,
                       const SurroundingsQuery& query, const BatchVisit& visit) {
  const size_t own = query.centres.size();
  const uint64_t most = context.comm.max(uint64_t{own});
  const uint64_t largest = std::max<uint64_t>(
      query.most_pairs.value_or(UINT64_MAX) / std::max(std::lround(4 * query.wanted_count), 1L), 1);
  for (uint64_t done = 0, size = largest; done < most;) {
    size = std::min(size, most - done);
    const size_t first = std::min<size_t>(done, own);
    const size_t count = std::min<size_t>(size, own - first);
    SurroundingsQuery batch = query;
    batch.centres = query.centres.slice(first, count);
    batch.radius = query.radius.subview(first, count);
    if (size == 1) batch.most_pairs.reset();
    const Surroundings around(context, universe, step, batch);
    if (around.gave_up()) {
      size /= 2;
      continue;
    }
    visit(first, count, around);
    done += size;
    size = std::min(2 * size, largest);
  }
}

}  // namespace weft
