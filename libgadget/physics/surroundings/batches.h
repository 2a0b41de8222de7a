#pragma once

#include <functional>

#include "libgadget/physics/surroundings/surroundings.h"

namespace weft {

// Of the centres from `first` on.
using BatchVisit = std::function<void(size_t first, size_t count, const Surroundings&)>;

// Searches around many centres, in batches of which no rank holds more than `query.most_pairs`.
// Each batch looks at all particles, so that limit should grow with their number. Collective.
void search_in_batches(Context& context, const Universe& universe, const Step& step,
                       const SurroundingsQuery& query, const BatchVisit& visit);

}  // namespace weft
