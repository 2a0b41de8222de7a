#include "libgadget/device/launch.cuh"
#include "libgadget/mesh/census_kernels.h"
#include "libgadget/mesh/multipole_kernels.h"
#include "libgadget/mesh/projection_kernels.h"

namespace weft {

WEFT_REDUCE(TakeCensus);
WEFT_FOR_EACH(ShiftAlongSight);
WEFT_FOR_EACH(OverRows<CorrectModes>);
WEFT_FOR_EACH(SumRings);
WEFT_FOR_EACH(ContrastToSmoothing);
WEFT_FOR_EACH(AdoptSmoothing);
WEFT_FOR_EACH(WeighTemperatures);
WEFT_REDUCE(SumWeights);
WEFT_FOR_EACH(Splat);

}  // namespace weft
