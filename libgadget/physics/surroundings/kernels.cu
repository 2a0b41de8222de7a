#include "libgadget/device/launch.cuh"
#include "libgadget/physics/surroundings/kernels.h"

namespace weft {

WEFT_FOR_EACH(PlaceCentres);
WEFT_FOR_EACH(ListSphereCells);
WEFT_FOR_EACH(FindPairs);
WEFT_FOR_EACH(ClimbToTopRungs);
WEFT_PAIR_SUM(TrialCounts);
WEFT_REDUCE(ChooseRadii);
WEFT_FOR_EACH(RaiseRadii);
WEFT_FOR_EACH(WidenIndices);

}  // namespace weft
