#pragma once

#include "libgadget/io/group_catalogue.h"
#include "libgadget/io/piece_plan.h"
#include "libgadget/physics/fof/members.h"

// Brings the groups to the ranks that write the catalogue, and numbers them. All is collective.
namespace weft::fof {

// A catalogue of more than so many bytes, its members' IDs included, is in so many pieces, or in
// as many more as keep them under `piece_bytes`.
struct Splitting {
  uint64_t above_bytes = UINT64_MAX;
  uint64_t piece_count = 1;
  uint64_t piece_bytes = UINT64_MAX;

  // As many pieces as a snapshot of all ranks' particles has, so that they have the same writers.
  static Splitting within(const PieceLimits& limits, const Communicator& comm,
                          uint64_t own_particles) {
    return {limits.catalogue_bytes, limits.piece_count(comm.sum(own_particles)),
            limits.catalogue_bytes};
  }
};

// Fills `catalogue` with this rank's pieces, from each rank's `halos` of its `members`. Returns the
// places of this rank's own.
std::vector<Placement> number_groups(Context& context, const Members& members,
                                     std::vector<Halo> halos, Splitting splitting,
                                     bool lists_members, GroupCatalogue& catalogue);

// Of the groups in this rank's pieces of an earlier catalogue, which the members' column names.
std::vector<Descendant> find_descendants(Context& context, const Members& members,
                                         const std::vector<Placement>& placements,
                                         const PieceEnds& earlier);

}  // namespace weft::fof
