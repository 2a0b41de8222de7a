#include "libgadget/device/launch.cuh"
#include "libgadget/io/kernels.h"

namespace weft {

WEFT_REDUCE(FindMassRange);
WEFT_REDUCE(FindReach);
WEFT_FOR_EACH(ClearFlagged);
WEFT_REDUCE(SumDigests);
WEFT_FOR_EACH(KeyByIdOwner);
WEFT_REDUCE(UniteBits);
WEFT_REDUCE(FindRepeat);

}  // namespace weft
