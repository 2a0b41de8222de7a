#pragma once

#include <vector>

#include "libgadget/core/search.h"
#include "libgadget/io/checksum.h"
#include "libgadget/io/row_range.h"
#include "libgadget/particles/particles.h"

namespace weft {

// Who writes what. Several ranks may write a piece in a relay, each one leg of it. Legs are
// numbered through all pieces, and spread over the ranks, and so over the nodes, from rank 0 on.
struct PiecePlan {
  uint64_t pieces;
  uint64_t ranks;
  uint64_t legs = 1;  // of each piece; more only if no rank then has two

  RowRange legs_of(int rank) const {
    return {ceil_div(rank * pieces * legs, ranks), ceil_div((rank + 1) * pieces * legs, ranks)};
  }
  int writer_of(uint64_t leg) const { return static_cast<int>(leg * ranks / (pieces * legs)); }

  // Writers go in waves of at most this many, and those of one piece in order.
  uint64_t wave_count(uint64_t writers) const {
    return legs * ceil_div(std::min(pieces, ranks), writers);
  }
  uint64_t wave_of(int rank, uint64_t writers) const {
    return std::min<uint64_t>(legs_of(rank).begin, rank) % wave_count(writers);
  }
};

// What a file system and a writer's memory are asked to bear.
struct PieceLimits {
  uint64_t particles = uint64_t{1} << 27;  // in a piece, or else in each of its legs
  uint64_t pieces = 1024;
  uint64_t writers = 128;                        // at a time
  uint64_t catalogue_bytes = uint64_t{1} << 32;  // in a piece, its members' IDs included

  uint64_t piece_count(uint64_t particle_count) const {
    return std::clamp<uint64_t>(ceil_div(particle_count, particles), 1, pieces);
  }
  PiecePlan plan(uint64_t particle_count, uint64_t piece_count, uint64_t ranks) const {
    const uint64_t wanted = ceil_div(particle_count, particles * piece_count);
    return {piece_count, ranks, std::max<uint64_t>(std::min(wanted, ranks / piece_count), 1)};
  }
};

// Who holds which rows of a snapshot, before and after they are gathered.
class RowOwners {
 public:
  RowOwners(const std::vector<TypeCounts>& of_ranks, PiecePlan plan) : plan_(plan), edges_(1) {
    for (const TypeCounts& counts : of_ranks) {
      TypeCounts edge = edges_.back();
      for (int type = 0; type < kTypeCount; ++type) edge[type] += counts[type];
      edges_.push_back(edge);
    }
  }

  const PiecePlan& plan() const { return plan_; }
  const TypeCounts& totals() const { return edges_.back(); }
  RowRange held(int type, int rank) const { return {edges_[rank][type], edges_[rank + 1][type]}; }
  RowRange in_piece(int type, uint64_t piece) const {
    return even_share(totals()[type], piece, plan_.pieces);
  }
  // Legs end where a checksum's block does.
  RowRange in_leg(int type, uint64_t leg) const {
    const RowRange piece = in_piece(type, leg / plan_.legs);
    const RowRange blocks =
        even_share(ceil_div(piece.size(), kBlockRows), leg % plan_.legs, plan_.legs);
    return piece.overlap(
        {piece.begin + blocks.begin * kBlockRows, piece.begin + blocks.end * kBlockRows});
  }
  RowRange written(int type, int rank) const {
    const RowRange legs = plan_.legs_of(rank);
    return {in_leg(type, legs.begin).begin, in_leg(type, legs.end).begin};
  }

 private:
  PiecePlan plan_;
  std::vector<TypeCounts> edges_;
};

}  // namespace weft
