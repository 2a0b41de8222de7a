#pragma once

#include <string>

#include "libgadget/comm/context.h"
#include "libgadget/io/snapshot_header.h"
#include "libgadget/params/params.h"

namespace weft {

// The peak of the fullest rank, in bytes. On the CPU the host's includes the device's.
struct MemoryNeed {
  double device;
  double host;
  // The part of the host's that only a snapshot's writers need, and their share of the ranks.
  double for_writing = 0;
  double writers_per_rank = 1;

  // The mean of this many ranks on a node with the most writers.
  double host_on_node(uint64_t ranks) const;
};

// `resident` is what the process held before it read any particle, if that is known.
MemoryNeed predict_memory(const Params& params, const SnapshotHeader& header, int ranks,
                          bool on_gpu, double resident = 0);

// Refuses a run that cannot fit, with the number of ranks that it would take. Collective.
void require_memory(Context& context, const Params& params, const SnapshotHeader& header);

std::string describe_memory(const MemoryNeed& need);

}  // namespace weft
