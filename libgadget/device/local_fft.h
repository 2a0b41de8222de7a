#pragma once

#include <cstddef>

#include "libgadget/device/view.h"

namespace weft {

// A batch of unnormalised, in-place, single-precision transforms on one device.
class LocalFft {
 public:
  virtual ~LocalFft() = default;
  virtual size_t scratch_floats() const = 0;
  virtual void forward(View<float> data, View<float> scratch) = 0;
  virtual void inverse(View<float> data, View<float> scratch) = 0;
};

}  // namespace weft
