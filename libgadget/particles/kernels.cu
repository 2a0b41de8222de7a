#include "libgadget/device/launch.cuh"
#include "libgadget/particles/kernels.h"

namespace weft {

WEFT_FOR_EACH(GatherRows);
WEFT_FOR_EACH(SetTypes);
WEFT_FOR_EACH(LinkSlots);
WEFT_FOR_EACH(MakeHilbertKeys);
WEFT_FOR_EACH(AddTopKeys);
WEFT_FOR_EACH(FindBucketHeads);
WEFT_FOR_EACH(ListTypes);
WEFT_REDUCE(WeighType);
WEFT_FOR_EACH(KeySlotsByOwner);
WEFT_FOR_EACH(PointOwnersAtSlots);
WEFT_FOR_EACH(MakeBirthKeys);
WEFT_FOR_EACH(ListParents);
WEFT_FOR_EACH(NameNewborn);
WEFT_FOR_EACH(CountUp);
WEFT_FOR_EACH(InvertOrder);

}  // namespace weft
