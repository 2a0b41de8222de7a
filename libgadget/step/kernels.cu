#include "libgadget/device/launch.cuh"
#include "libgadget/step/kernels.h"

namespace weft {

WEFT_FOR_EACH(Drift);
WEFT_FOR_EACH(ListLevels);
WEFT_FOR_EACH(RelabelLevels);
WEFT_FOR_EACH(PlacesToRows);
WEFT_REDUCE(FindTooDeep);
WEFT_REDUCE(SumMotion);
WEFT_REDUCE(SumWork);

}  // namespace weft
