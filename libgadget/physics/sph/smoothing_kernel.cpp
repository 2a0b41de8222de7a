#include "libgadget/physics/sph/smoothing_kernel.h"

#include <numbers>

namespace weft {

// Until `named` inverts it, norm holds the volume integral.
void SmoothingKernel::add_power(int term, double knot, int power, double factor) {
  terms_[term].knot = static_cast<float>(knot);
  terms_[term].value[power - 3] = static_cast<float>(factor);
  terms_[term].slope[power - 3] = static_cast<float>(-power * factor);
  norm += static_cast<float>(8 * std::numbers::pi * factor * std::pow(knot, power + 3) /
                             ((power + 1) * (power + 2) * (power + 3)));
}

std::optional<SmoothingKernel> SmoothingKernel::named(std::string_view name) {
  SmoothingKernel kernel;
  if (name == "cubic") {
    kernel.support = 2;
    kernel.add_power(0, 1, 3, 1);
    kernel.add_power(1, 1.0 / 2, 3, -4);
  } else if (name == "quartic") {
    kernel.support = 2.5;
    kernel.add_power(0, 1, 4, 1);
    kernel.add_power(1, 3.0 / 5, 4, -5);
    kernel.add_power(2, 1.0 / 5, 4, 10);
  } else if (name == "quintic") {
    kernel.support = 3;
    kernel.add_power(0, 1, 5, 1);
    kernel.add_power(1, 2.0 / 3, 5, -6);
    kernel.add_power(2, 1.0 / 3, 5, 15);
  } else if (name == "wendland") {
    kernel.support = 3;
    kernel.add_power(0, 1, 4, 5);
    kernel.add_power(0, 1, 5, -4);
  } else {
    return std::nullopt;
  }
  kernel.norm = 1 / kernel.norm;
  return kernel;
}

}  // namespace weft
