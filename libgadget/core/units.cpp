#include "libgadget/core/units.h"

#include <numbers>

namespace weft {

double Units::critical_density() const {
  return 3 * hubble() * hubble() / (8 * std::numbers::pi * gravity());
}

}  // namespace weft
