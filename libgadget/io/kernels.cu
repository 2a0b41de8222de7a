#include "libgadget/device/launch.cuh"
#include "libgadget/io/kernels.h"

namespace weft {

WEFT_REDUCE(FindMassRange);

}  // namespace weft
