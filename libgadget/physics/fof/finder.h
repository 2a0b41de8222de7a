#pragma once

#include "libgadget/physics/fof/properties.h"

namespace weft::fof {

struct Findings {
  uint64_t group_count = 0;
  Membership membership;
  // These two are on rank 0 only.
  GroupCatalogue catalogue;
  std::vector<Descendant> descendants;
};

// Finds, measures and numbers the groups, and follows the `earlier_count` groups that the scene's
// column names into them. Collective.
Findings find_groups(const Scene& scene, const Settings& settings, uint64_t earlier_count = 0);

}  // namespace weft::fof
