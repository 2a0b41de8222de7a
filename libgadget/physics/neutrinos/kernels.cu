#include "libgadget/device/launch.cuh"
#include "libgadget/physics/neutrinos/kernels.h"

namespace weft {

WEFT_FOR_EACH(SumShellRows);
WEFT_FOR_EACH(FoldShellSums);
WEFT_FOR_EACH(InterpolateShells);
WEFT_FOR_EACH(ChooseMasses);
WEFT_FOR_EACH(MoveNeutrinoMasses);

}  // namespace weft
