#pragma once

#include "libgadget/tree/cpu_neighbours.h"

namespace weft {

// Defined by gpu_neighbours.cuh, for the neighbourhoods that a .cu file names.
template <class Neighbourhood>
void gpu_sum_neighbours(const NeighbourSearch& search, const Neighbourhood& neighbourhood);

// Sums a Neighbourhood (see neighbours.h) for every target.
template <class Neighbourhood>
void sum_neighbours(Device& device, const NeighbourSearch& search,
                    const Neighbourhood& neighbourhood) {
  if constexpr (WEFT_WITH_CUDA) {
    if (device.is_gpu()) return gpu_sum_neighbours(search, neighbourhood);
  }
  walk_groups_on_cpu(search.targets,
                     [&] { return CpuNeighbours<Neighbourhood>(search, neighbourhood); });
}

}  // namespace weft
