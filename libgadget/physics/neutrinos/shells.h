#pragma once

#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/device/buffer.h"
#include "libgadget/physics/neutrinos/kernels.h"

namespace weft {

// Thin shells of a mesh's modes, up to its Nyquist frequency. Wave numbers are in fundamentals.
class Shells {
 public:
  Shells(Context& context, const Pencils& pencils);

  const std::vector<double>& wave_numbers() const { return wave_numbers_; }

  // The root mean square of each, with the same bits on any number of threads. Only its growth
  // matters, so a fixed sample of about a thousand modes serves for a large shell. Collective.
  std::vector<double> amplitudes(View<const Complex> modes) const;

  // Into a WaveTable, linearly in the logarithm of the wave number.
  Buffer<float> interpolate(const std::vector<double>& at_shells) const;

 private:
  Context* context_;
  Pencils pencils_;
  std::vector<double> wave_numbers_;
  Buffer<SampledShell> shells_;
  Buffer<float> places_;  // of the table's entries among the shells
};

}  // namespace weft
