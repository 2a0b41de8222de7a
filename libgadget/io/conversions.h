#pragma once

#include "libgadget/io/column_loader.h"

// From what files store to what the particles hold.
namespace weft {

// Any numbers, as floats, doubles or integers of 32 or 64 bits. A signed integer keeps its sign.
template <class To>
Conversion plain_conversion(size_t components) {
  return {
      components, sizeof(To),
      [components](Scalar scalar, const std::byte* values, RowRange rows, std::byte* converted) {
        scalar.convert(values,
                       std::span(reinterpret_cast<To*>(converted), rows.size() * components));
      }};
}

Conversion id_conversion();

// These three throw BadRow for a value that no particle can have.
Conversion position_conversion(double box);
Conversion momentum_conversion(double factor);
Conversion mass_conversion();

}  // namespace weft
