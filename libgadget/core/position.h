#pragma once

#include <cmath>
#include <cstdint>

#include "libgadget/core/vec3.h"

namespace weft {

// A point of the periodic box in 32-bit fixed point, so that arithmetic wraps by itself.
using Position = Vec3<uint32_t>;

inline constexpr double kQuantaPerBox = 4294967296.0;

// The nearest image of `to` as seen from `from`, in quanta: exact before it is narrowed.
WEFT_HD Vec3f separation(Position to, Position from) {
  return vec_cast<float>(vec_cast<int32_t>(to - from));
}

// Any finite number of quanta below 2^63, wrapped into the box.
template <class Real>
WEFT_HD Position wrap_quanta(Vec3<Real> quanta) {
  return vec_cast<uint32_t>(
      vec_cast<int64_t>(Vec3<Real>{std::rint(quanta.x), std::rint(quanta.y), std::rint(quanta.z)}));
}

WEFT_HD Position to_position(Vec3d coordinates, double box) {
  return wrap_quanta(coordinates * (kQuantaPerBox / box));
}

// In [0, box); to_position gives the same position back.
WEFT_HD Vec3d to_coordinates(Position position, double box) {
  return vec_cast<double>(position) * (box / kQuantaPerBox);
}

}  // namespace weft
