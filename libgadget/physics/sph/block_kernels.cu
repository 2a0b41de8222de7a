#include "libgadget/device/launch.cuh"
#include "libgadget/physics/sph/block_kernels.h"

namespace weft {

WEFT_FOR_EACH(ListChosenSlots);
WEFT_FOR_EACH(ChooseActiveGas);
WEFT_FOR_EACH(BoundStaleBlocks);
WEFT_REDUCE(LargestBlockRadius);
WEFT_FOR_EACH(ChooseNearBlocks);
WEFT_FOR_EACH(MarkKickedBlocks);
WEFT_REDUCE(FindNextGasEnd);

}  // namespace weft
