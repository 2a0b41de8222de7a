#include "libgadget/physics/winds/dispersion.h"

#include "libgadget/physics/surroundings/batches.h"
#include "libgadget/physics/winds/dispersion_kernels.h"

namespace weft {

Buffer<float> find_dispersions(Context& context, const Universe& universe, const Step& step,
                               IndexList centres, View<float> radius) {
  constexpr TypeSet kDarkMatter = types_of(ParticleType::dark_matter);
  Device& device = context.device;
  const double a = step.scale_factor;
  Buffer<float> dispersion(device, centres.size());
  const auto measure = [&](size_t first, size_t count, const Surroundings& around) {
    const auto momenta =
        around.share(gather(device, step.particles.momentum, centres.slice(first, count)).view());
    const auto sums =
        around.sum(SumDarkVelocities{step.particles, momenta.view(), static_cast<float>(1 / a),
                                     static_cast<float>(a * universe.hubble(a))});
    device.for_each(count, TakeDispersions{sums.view(), dispersion.view().subview(first, count)});
  };
  // A pair for every other particle fits into the memory that SPH's searches have just left.
  const uint64_t rows = context.comm.max(uint64_t{step.particles.tag.size()});
  search_in_batches(context, universe, step,
                    {.centres = centres,
                     .radius = radius,
                     .types = kDarkMatter,
                     .counted = kDarkMatter,
                     .wanted_count = kDispersionNeighbours,
                     .most_pairs = std::max(rows / 2, uint64_t{1} << 22)},
                    measure);
  return dispersion;
}

}  // namespace weft
