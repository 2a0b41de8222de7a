#include "libgadget/physics/surroundings/surroundings.h"

#include <bit>

#include "libgadget/core/narrow.h"
#include "libgadget/physics/surroundings/kernels.h"
#include "libgadget/step/kernels.h"

namespace weft {

Surroundings::Surroundings(Context& context, const Universe& universe, const Step& step,
                           const SurroundingsQuery& query)
    : context_(&context), own_count_(query.centres.size()) {
  const float largest = std::min<float>(query.largest_radius, universe.box / 4);
  const bool fits = query.wanted_count > 0;
  for (bool settled = false; !settled;) {
    find_pairs(universe, step, query, fits ? TrialCounts::kPadding : 1, largest);
    if (gave_up_) return;
    if (!fits) break;
    settled = fit_radii(step, query, largest, static_cast<float>(universe.box * 0x1p-28));
  }
  radius_ = share(query.radius);
  if (query.least_reach > 0) {
    context.device.for_each(radius_.size(), RaiseRadii{query.least_reach, radius_.view()});
  }
}

void Surroundings::find_pairs(const Universe& universe, const Step& step,
                              const SurroundingsQuery& query, float padding, float largest_radius) {
  Device& device = context_->device;
  ParticleView particles = step.particles;
  particles.active = query.centres;
  const Prediction prediction(universe, step.long_step, step.tick, false);
  const auto quanta_per_length = static_cast<float>(kQuantaPerBox / universe.box);

  Buffer<Position> own_position(device, own_count_);
  Buffer<float> own_reach(device, own_count_);
  device.for_each(own_count_,
                  PlaceCentres{particles, prediction, query.radius, largest_radius, padding,
                               std::min<float>(query.least_reach, universe.box / 4),
                               quanta_per_length, own_position.view(), own_reach.view()});
  visitors_.emplace(*context_, step.domain, own_position.view(), own_reach.view(), step.strayed);
  if (context_->comm.size() > 1) {
    Buffer<uint64_t> exported(device, visitors_->exported_rows().size());
    device.for_each(exported.size(), WidenIndices{visitors_->exported_rows(), exported.view()});
    visits_.emplace(device, std::move(exported), own_count_ + 1);
  }
  const auto position = share(own_position.view());
  const auto reach = share(own_reach.view());

  // Mostly empty, so that few particles look further than their buckets.
  const size_t bucket_count = std::min(std::bit_ceil(64 * (centre_count() + 1)), size_t{1} << 26);
  Buffer<uint32_t> sizes_in_use(device, bucket_count + 1);
  device.zero(sizes_in_use.view());
  // Nearly all spheres fit into districts of 4 to 8 mean spacings.
  const auto spacing = static_cast<float>(universe.mean_spacing()) * quanta_per_length;
  const SphereCells cells{static_cast<uint32_t>(bucket_count - 1),
                          SphereCells::bits_for(2 * spacing), sizes_in_use.view()};
  Buffer<Sphere> spheres(device, centre_count());
  Buffer<uint64_t> buckets(device, SphereCells::kCellsPerSphere * centre_count());
  device.for_each(buckets.size(), ListSphereCells{cells, position.view(), reach.view(),
                                                  spheres.view(), buckets.view()});
  const LinkList listed(device, std::move(buckets), bucket_count);

  const size_t rows = spheres.size() > 0 ? particles.tag.size() : 0;
  Buffer<uint32_t> places(device, rows + 1);
  FindPairs find{.particles = particles,
                 .prediction = prediction,
                 .types = static_cast<uint32_t>(query.types.to_ulong()),
                 .cells = cells,
                 .spheres = spheres.view(),
                 .heads = listed.heads.view(),
                 .entries = listed.item_at_place.view(),
                 .length_per_quantum = 1 / quanta_per_length,
                 .places = places.view(),
                 .pairs = {},
                 .centres = {}};
  device.for_each(places.size(), find);
  pairs_ = {};
  // Apart from the scan, whose 32 bits a batch with too wide guesses may exceed.
  const uint64_t pair_count = device.reduce(rows, SumWork{places.view()});
  gave_up_ = query.most_pairs && context_->comm.max(pair_count) > *query.most_pairs;
  if (gave_up_) return;
  pairs_ = Buffer<Pair>(device, narrow<uint32_t>(pair_count));
  device.exclusive_sum(places.view());
  Buffer<uint64_t> centre_of_pair(device, pairs_.size());
  find.pairs = pairs_.view();
  find.centres = centre_of_pair.view();
  if (pairs_.size() > 0) device.for_each(rows, find);
  by_centre_.emplace(device, std::move(centre_of_pair), centre_count() + 1);
}

bool Surroundings::fit_radii(const Step& step, const SurroundingsQuery& query, float largest_radius,
                             float least_radius) {
  Device& device = context_->device;
  radius_ = share(query.radius);
  device.for_each(radius_.size(), ClimbToTopRungs{largest_radius, radius_.view()});
  const auto counts =
      sum(TrialCounts{radius(), step.particles.tag, step.particles.slot,
                      static_cast<uint32_t>(query.counted.to_ulong()), query.uncounted_gas,
                      query.kernel.has_value(), query.kernel.value_or(SmoothingKernel())});
  const uint64_t missed = device.reduce(
      own_count_,
      ChooseRadii{counts.view(), query.wanted_count, largest_radius, least_radius, query.radius});
  return context_->comm.sum(missed) == 0;
}

}  // namespace weft
