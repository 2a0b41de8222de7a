#include "libgadget/device/launch.cuh"
#include "libgenic/field_kernels.h"
#include "libgenic/glass_kernels.h"
#include "libgenic/load_kernels.h"
#include "libgenic/noise_kernels.h"

namespace weft {

WEFT_FOR_EACH(DrawNoiseColumn);
WEFT_FOR_EACH(OverRows<Differentiate<Gradient>>);
WEFT_FOR_EACH(OverRows<Differentiate<QuadraticForm>>);
WEFT_FOR_EACH(AddSquares);
WEFT_FOR_EACH(FindHolders);
WEFT_FOR_EACH(AddMotion<LatticePoints>);
WEFT_FOR_EACH(AddMotion<ScatteredPoints>);
WEFT_FOR_EACH(PlaceParticles);
WEFT_FOR_EACH(AddThermalMomenta);
WEFT_FOR_EACH(ScatterLattice);
WEFT_FOR_EACH(OverRows<RepulsivePotential>);
WEFT_FOR_EACH(RelaxPoints);

}  // namespace weft
