#pragma once

#include <array>
#include <bit>

#include "libgadget/core/atomic.h"
#include "libgadget/core/lanes.h"
#include "libgadget/domain/domain_view.h"

namespace weft {

// Finds the other ranks that each of a run of spheres reaches. A run is a SIMD pack on the CPU, and
// one sphere on a GPU. Without `rows` it counts the run's exports, and each rank's; with them it
// lists them from the place that a scan gave it.
struct FindExports {
  IndexList chosen;
  View<const Position> position;
  View<const float> own_reach;  // in quanta; may be empty
  float slack;
  View<const Region> regions;
  View<uint32_t> places;
  View<uint32_t> rank_counts;
  View<uint64_t> destinations;
  View<uint32_t> rows;

  WEFT_HD void operator()(size_t run) const {
#ifdef __CUDACC__
    find<uint32_t, float>(run, [](bool near) { return near ? 1U : 0U; });
#else
    find<UintPack, FloatPack>(run, [](MaskPack near) { return lane_bits(near); });
#endif
  }

  template <class Bits, class Real, class ToBits>
  WEFT_HD void find(size_t run, ToBits to_bits) const {
    constexpr size_t kLanes = sizeof(Bits) / sizeof(uint32_t);
    const bool lists = !rows.empty();
    uint32_t place = lists ? places[run] : 0;
    if (lists && place == places[run + 1]) return;
    const size_t first = run * kLanes;
    const size_t count = smaller(kLanes, chosen.size() - first);

    uint32_t rank = Region::kSeveral;
    uint32_t lanes = 0;
    const auto send = [&] {
      uint32_t sent = 0;
      for (; lanes != 0; lanes &= lanes - 1, ++sent) {
        if (!lists) continue;
        destinations[place + sent] = rank;
        rows[place + sent] = chosen[first + (kLanes == 1 ? 0 : std::countr_zero(lanes))];
      }
      if (!lists && sent > 0) atomic_add(rank_counts[rank], sent);
      place += sent;
    };
    const Spheres<Bits, Real> spheres = load<Bits, Real, kLanes>(first, count);
    for (uint32_t index = 0; index < regions.size();) {
      const Region& region = regions[index];
      const uint32_t near =
          to_bits(region.touches(spheres.centre, spheres.reach)) & ((1U << count) - 1);
      index = near == 0 ? region.next : index + 1;
      if (near == 0 || region.owner == Region::kSeveral) continue;
      if (region.owner != rank) send();
      rank = region.owner;
      lanes |= near;
    }
    send();
    if (!lists) places[run] = place;
  }

  template <class Bits, class Real>
  struct Spheres {
    Vec3<Bits> centre;
    Real reach;
  };

  template <class Bits, class Real, size_t kLanes>
  WEFT_HD Spheres<Bits, Real> load(size_t first, size_t count) const {
    std::array<uint32_t, kLanes> x{};
    std::array<uint32_t, kLanes> y{};
    std::array<uint32_t, kLanes> z{};
    std::array<float, kLanes> reach{};
    for (size_t lane = 0; lane < count; ++lane) {
      const uint32_t row = chosen[first + lane];
      x[lane] = position[row].x;
      y[lane] = position[row].y;
      z[lane] = position[row].z;
      if (!own_reach.empty()) reach[lane] = own_reach[row];
    }
    return {{std::bit_cast<Bits>(x), std::bit_cast<Bits>(y), std::bit_cast<Bits>(z)},
            std::bit_cast<Real>(reach) + slack};
  }
};

}  // namespace weft
