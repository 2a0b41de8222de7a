#include "libgadget/device/launch.cuh"
#include "libgenic/displacement_kernels.h"
#include "libgenic/noise_kernels.h"

namespace weft {

WEFT_FOR_EACH(DrawNoiseColumn);
WEFT_FOR_EACH(OverRows<ShapeDisplacement>);
WEFT_FOR_EACH(ReadAtLattice);
WEFT_FOR_EACH(PlaceParticles);

}  // namespace weft
