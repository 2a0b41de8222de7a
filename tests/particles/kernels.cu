#include "libgadget/device/launch.cuh"
#include "tests/particles/kernels.h"

namespace weft {

WEFT_FOR_EACH(MeetFates);
WEFT_FOR_EACH(SignSlots);

}  // namespace weft
