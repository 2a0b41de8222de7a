#include "libgadget/device/launch.cuh"
#include "tests/device/kernels.h"

namespace weft {

WEFT_FOR_EACH(CountVisits);
WEFT_REDUCE(SumAndMaximum);

}  // namespace weft
