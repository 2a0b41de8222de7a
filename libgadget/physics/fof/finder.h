#pragma once

#include "libgadget/physics/fof/numbering.h"
#include "libgadget/physics/fof/properties.h"

namespace weft::fof {

struct Findings {
  uint64_t group_count = 0;
  Membership membership;
  // These two hold the pieces that this rank writes.
  GroupCatalogue catalogue;
  std::vector<Descendant> descendants;
};

// Finds, measures and numbers the groups, and follows those of the `earlier` catalogue, which the
// scene's column names, into them. Collective.
Findings find_groups(const Scene& scene, const Settings& settings, const PieceEnds& earlier,
                     Splitting splitting);

}  // namespace weft::fof
