#include "libgadget/device/launch.cuh"
#include "libgadget/tree/border_kernel.h"
#include "libgadget/tree/build_kernels.h"
#include "libgadget/tree/point_kernels.h"

namespace weft {

WEFT_FOR_EACH(CopySupply);
WEFT_FOR_EACH(KeyPoints);
WEFT_FOR_EACH(GatherPoints);
WEFT_FOR_EACH(CountParents);
WEFT_FOR_EACH(BeginFamilies);
WEFT_FOR_EACH(FindChildEnds);
WEFT_FOR_EACH(LinkChildrenAndSumLeaves);
WEFT_FOR_EACH(SumParents);
WEFT_FOR_EACH(FormGroups);
WEFT_FOR_EACH(RaiseReaches);
WEFT_FOR_EACH(SplitGroups);

}  // namespace weft
