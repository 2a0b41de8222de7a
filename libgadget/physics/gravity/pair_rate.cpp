#include "libgadget/physics/gravity/pair_rate.h"

#include "libgadget/core/stopwatch.h"
#include "libgadget/physics/gravity/pair_rate_kernel.h"

namespace weft {

template <>
void gpu_for_each(size_t /*count*/, const SumBarePairs<FloatPack>& /*kernel*/) {
  throw std::logic_error("SIMD packs are for the CPU");
}

namespace {

template <class Real>
double best_rate(Device& device, size_t targets) {
  const Buffer<PairSource> sources(device, std::vector<PairSource>(1024, {{0.1F, 0.2F, 0.3F}, 1}));
  Buffer<Real> results(device, targets * sizeof(float) / sizeof(Real));
  double best = 0;
  for (int repeat = 0; repeat < 5; ++repeat) {
    device.zero(results.view());
    device.synchronize();
    const Stopwatch clock;
    device.for_each(results.size(), SumBarePairs<Real>{sources.view(), results.view()});
    device.synchronize();
    best = std::max(best, static_cast<double>(targets * sources.size()) / clock.seconds());
  }
  return best;
}

}  // namespace

double measure_pair_rate(Device& device) {
  return device.is_gpu() ? best_rate<float>(device, 1 << 24)
                         : best_rate<FloatPack>(device, 1 << 17);
}

}  // namespace weft
