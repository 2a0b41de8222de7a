#include "libgadget/physics/metals/enrichment.h"

#include "libgadget/device/sort.h"
#include "libgadget/physics/metals/return_kernels.h"
#include "libgadget/physics/surroundings/batches.h"

namespace weft {
namespace {

// A batch of stars and the gas around them.
struct Batch {
  IndexList rows;
  View<const float> radius;
  const Surroundings& around;
};

void hand_over(Device& device, const EnrichmentRules& rules, const StarView& stars,
               const Batch& batch, View<Receiver> receivers, const CompositionView& gas) {
  const Surroundings& around = batch.around;
  const size_t count = batch.rows.size();
  const PairWeights weight{stars.particles.slot, receivers, around.radius(), rules.kernel,
                           rules.weighs_by_kernel};

  const auto total_weight = around.sum(SumPairWeights{weight, false});
  Buffer<Offer> own_offers(device, count);
  device.for_each(count, MakeOffers{stars, batch.rows, total_weight.view(), own_offers.view()});
  const auto offers = around.share(own_offers.view());
  around.for_each_neighbour(
      TakeMass{weight, offers.view(), rules.heaviest_gas, stars.particles.mass});

  const auto taken_weight = around.sum(SumPairWeights{weight, true});
  Buffer<Ejecta> own_ejecta(device, count);
  device.for_each(count, SettleStars{stars, batch.rows, batch.radius, own_offers.view(),
                                     taken_weight.view(), own_ejecta.view()});
  const auto ejecta = around.share(own_ejecta.view());
  around.for_each_neighbour(MixEjecta{weight, offers.view(), ejecta.view(), stars.particles, gas});
}

}  // namespace

void enrich_gas(Context& context, const Universe& universe, const Step& step,
                const EnrichmentRules& rules, const StarView& stars, const GasView& gas,
                const CompositionView& gas_composition) {
  Device& device = context.device;
  const uint64_t rows = stars.particles.tag.size();
  Buffer<uint8_t> flags(device, rows);
  device.for_each(rows, FlagOwingStars{stars, rules.least_share, flags.view()});
  const Buffer<uint32_t> owing = select_at_least(device, flags.view(), 1);
  const Counts most = context.comm.max(Counts{owing.size(), rows});
  if (most[0] == 0) return;

  Buffer<Receiver> receivers(device, gas.size());
  device.for_each(gas.size(), MeasureReceivers{gas, rules.heaviest_gas, receivers.view()});
  Buffer<float> radii(device, owing.size());
  device.for_each(owing.size(),
                  GuessStarRadii{stars, owing.view(), rules.largest_radius / 16, radii.view()});

  // A pair for each particle fits into the memory that gravity's tree takes at other times.
  const uint64_t most_pairs = std::max(most[1], uint64_t{1} << 20);
  search_in_batches(context, universe, step,
                    {.centres = owing.view(),
                     .radius = radii.view(),
                     .types = types_of(ParticleType::gas),
                     .counted = types_of(ParticleType::gas),
                     .wanted_count = rules.neighbours,
                     .kernel = rules.kernel,
                     .largest_radius = rules.largest_radius,
                     .most_pairs = most_pairs},
                    [&](size_t first, size_t count, const Surroundings& around) {
                      const Batch batch{owing.view().subview(first, count),
                                        radii.view().subview(first, count), around};
                      hand_over(device, rules, stars, batch, receivers.view(), gas_composition);
                    });
}

}  // namespace weft
