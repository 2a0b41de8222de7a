#include "libgadget/tree/gpu_walk.cuh"
#include "tests/tree/overlap.h"

namespace weft {

WEFT_WALK(Overlap);

}  // namespace weft
