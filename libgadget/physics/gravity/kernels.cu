#include "libgadget/physics/gravity/long_range_kernels.h"
#include "libgadget/physics/gravity/pair_rate_kernel.h"
#include "libgadget/physics/gravity/short_range_kernels.h"
#include "libgadget/tree/gpu_walk.cuh"

namespace weft {

WEFT_FOR_EACH(TabulateInfluence);
WEFT_FOR_EACH(RatiosToInfluence);
WEFT_FOR_EACH(OverRows<ApplyInfluence<false>>);
WEFT_FOR_EACH(OverRows<ApplyInfluence<true>>);
WEFT_FOR_EACH(CompletePotential);
WEFT_WALK(ScreenedGravity<false>);
WEFT_WALK(ScreenedGravity<true>);
WEFT_FOR_EACH(ListPointLevels);
WEFT_FOR_EACH(FlagRows);
WEFT_FOR_EACH(Kick);
WEFT_FOR_EACH(RecordForces);
WEFT_FOR_EACH(RecordKickRates);
WEFT_FOR_EACH(RequestLevels);
WEFT_FOR_EACH(SumBarePairs<float>);

}  // namespace weft
