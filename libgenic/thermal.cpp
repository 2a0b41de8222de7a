#include "libgenic/thermal.h"

#include <cmath>

#include "libgenic/load_kernels.h"

namespace weft {
namespace {

// The integral of the density from 0, at evenly spaced momenta up to `cut`, by Simpson's rule.
std::vector<double> cumulative_counts(double cut) {
  constexpr int kSteps = 4096;
  const double step = cut / kSteps;
  const auto density = [&](double i) { return i * step * i * step / (std::exp(i * step) + 1); };
  std::vector<double> counts{0};
  for (int i = 0; i < kSteps; ++i) {
    counts.push_back(counts.back() +
                     step / 6 * (density(i) + 4 * density(i + 0.5) + density(i + 1)));
  }
  return counts;
}

}  // namespace

double ThermalMotion::share_below_cut() const {
  return cumulative_counts(cut).back() / cumulative_counts(kNoCut).back();
}

void add_thermal_motion(Device& device, const ThermalMotion& motion, const LatticeShare& share,
                        View<Vec3f> momenta) {
  const Buffer<double> counts(device, cumulative_counts(motion.cut));
  const Buffer<uint32_t> seeds(device, row_seeds(motion.seed, share));
  device.for_each(seeds.size(), AddThermalMomenta{share.lattice.side, seeds.view(), counts.view(),
                                                  motion.scale * motion.cut, momenta});
}

}  // namespace weft
