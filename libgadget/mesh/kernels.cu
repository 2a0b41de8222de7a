#include "libgadget/device/launch.cuh"
#include "libgadget/mesh/slab_kernels.h"

namespace weft {

WEFT_FOR_EACH(OverRows<GroupRowsByHolder<true>>);
WEFT_FOR_EACH(OverRows<GroupRowsByHolder<false>>);

}  // namespace weft
