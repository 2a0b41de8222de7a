#pragma once

#include <span>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/particles/particles.h"

namespace weft {

// A level in use, with all the particles that are on it or deeper.
struct TimeBin {
  int level = 0;
  IndexList members;  // this rank's, in rising order
  uint64_t global_count = 0;
  Buffer<uint32_t> storage = {};
};

// For each level that `requests` counts, the level to use instead: that one or a deeper one.
// A bin is summed at each of its steps, and twice more at each step of the bin above, so it can
// cost less to take particles a level down than to keep them apart. `overhead` is the cost of a sum
// beyond its particles, in particles.
std::vector<int> cheapest_levels(const std::vector<uint64_t>& requests, double overhead);

// The nested time bins, longest step first. They are the same on all ranks. Calls are collective.
class Hierarchy {
 public:
  Hierarchy(Context& context, Particles& particles) : context_(&context), particles_(&particles) {}

  // The bins whose steps begin and end at this tick. The first holds all the active particles.
  std::span<const TimeBin> active_at(uint64_t tick) const;
  int deepest_level() const { return bins_.back().level; }

  // Lists all particles by the levels they have, after they were reordered.
  void relist();
  // Gives the particles active at this tick the longest step that may begin there, for the modules
  // to shorten.
  void reset_levels(uint64_t tick);
  // Then settles their levels, none below `level_limit`, and lists them anew.
  void settle_levels(uint64_t tick, int level_limit);

 private:
  struct Census {
    Buffer<uint8_t> levels;
    std::vector<uint64_t> own;
    std::vector<uint64_t> global;
  };

  size_t first_active(uint64_t tick) const;
  Census count_levels(IndexList rows);
  void list_bins(size_t first, const Census& census, const std::vector<int>& new_level);

  Context* context_;
  Particles* particles_;
  std::vector<TimeBin> bins_;
};

}  // namespace weft
