#pragma once

#include "libgadget/core/portable.h"

namespace weft {

inline constexpr double kHydrogenFraction = 0.76;
inline constexpr double kIonisedElectronsPerHydrogen =
    (1 + kHydrogenFraction) / (2 * kHydrogenFraction);

// In proton masses.
template <class Real>
WEFT_HD Real mean_molecular_weight(Real electrons_per_hydrogen) {
  constexpr auto kHydrogen = static_cast<Real>(kHydrogenFraction);
  return 4 / (1 + 3 * kHydrogen + 4 * kHydrogen * electrons_per_hydrogen);
}

}  // namespace weft
