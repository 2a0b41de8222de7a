#include "libgadget/physics/sph/density_kernels.h"
#include "libgadget/physics/sph/edge_kernels.h"
#include "libgadget/physics/sph/force_kernels.h"
#include "libgadget/physics/sph/step_kernels.h"
#include "libgadget/tree/gpu_neighbours.cuh"

namespace weft {

WEFT_FOR_EACH(PredictDensitySources);
WEFT_FOR_EACH(ListSourcePlaces);
WEFT_FOR_EACH(FlagActivePoints);
WEFT_REDUCE(LargestRadius);
WEFT_FOR_EACH(ListSpheres);
WEFT_FOR_EACH(FindNeededGas);
WEFT_FOR_EACH(NumberAsSources);
WEFT_NEIGHBOURS(DensitySearch);
WEFT_FOR_EACH(PredictForceSources);
WEFT_FOR_EACH(ListRadii);
WEFT_NEIGHBOURS(ForceSearch);
WEFT_FOR_EACH(RaiseWakeRates);
WEFT_FOR_EACH(ListGasRows);
WEFT_FOR_EACH(CloseGasSteps);
WEFT_REDUCE(OpenGasSteps);
WEFT_REDUCE(TakeInitialGas);
WEFT_REDUCE(FitEntropy);
WEFT_FOR_EACH(ListGasFields);

}  // namespace weft
