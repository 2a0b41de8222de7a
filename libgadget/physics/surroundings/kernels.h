#pragma once

#include <array>

#include "libgadget/core/bits.h"
#include "libgadget/physics/sph/smoothing_kernel.h"
#include "libgadget/physics/surroundings/pairs.h"
#include "libgadget/step/prediction.h"

namespace weft {

// The centres' spheres in a hash table of cells. Each is listed in the 2 x 2 x 2 cells around it,
// of the least size that covers it, so a particle looks up one cell of each size in use. A second
// table, of districts, tells which of the sizes below theirs are in use there; mostly none is.
struct SphereCells {
  static constexpr int kCellsPerSphere = 8;

  uint32_t bucket_mask;
  int district_bits;
  // A bit for each size: by the bucket of a district, and last for cells larger than those.
  View<uint32_t> sizes_in_use;

  WEFT_HD void mark_in_use(Position at, int bits) const {
    uint32_t& sizes =
        sizes_in_use[bits <= district_bits ? bucket(at, district_bits) : bucket_mask + 1];
    if ((sizes >> bits & 1) == 0) atomic_or(sizes, 1U << bits);
  }
  WEFT_HD uint32_t sizes_at(Position at) const {
    return sizes_in_use[bucket(at, district_bits)] | sizes_in_use[bucket_mask + 1];
  }

  // A cell is 2^bits quanta wide. The low bits of its bucket keep it apart from those beside it.
  WEFT_HD uint32_t bucket(Position at, int bits) const {
    const Position cell{at.x >> bits, at.y >> bits, at.z >> bits};
    uint32_t hash = (cell.x * 0x9e3779b1U) ^ (cell.y * 0x85ebca77U) ^ (cell.z * 0xc2b2ae3dU);
    hash = (hash ^ (hash >> 15) ^ bits) * 0x27d4eb2fU;
    return ((hash >> 8 << 3) | (cell.x & 1) << 2 | (cell.y & 1) << 1 | (cell.z & 1)) & bucket_mask;
  }
  static WEFT_HD int bits_for(float radius) {
    return smaller(larger(std::ilogb(radius * 1.0001F) + 2, 1), 31);
  }
};

struct Sphere {
  Position position;
  float radius;  // in quanta
};

struct PlaceCentres {
  ParticleView particles;
  Prediction prediction;
  View<float> radius;
  float largest_radius;
  float padding;
  float least_reach;
  float quanta_per_length;
  View<Position> position;
  View<float> reach;

  WEFT_HD void operator()(size_t i) const {
    radius[i] = smaller(larger(radius[i], 4 / quanta_per_length), largest_radius);
    position[i] = prediction.position(particles, particles.active[i]);
    reach[i] =
        larger(smaller(radius[i] * padding, largest_radius), least_reach) * quanta_per_length;
  }
};

struct ListSphereCells {
  SphereCells cells;
  View<const Position> position;
  View<const float> reach;
  View<Sphere> spheres;
  View<uint64_t> buckets;

  WEFT_HD void operator()(size_t i) const {
    const size_t centre = i / SphereCells::kCellsPerSphere;
    const int bits = SphereCells::bits_for(reach[centre]);
    const uint32_t half = 1U << (bits - 1);
    const auto side = [&](int axis) { return (i >> axis & 1) != 0 ? half : 0 - half; };
    const Position corner = position[centre] + Position{side(0), side(1), side(2)};
    buckets[i] = cells.bucket(corner, bits);
    cells.mark_in_use(corner, bits);
    if (i % SphereCells::kCellsPerSphere == 0) spheres[centre] = {position[centre], reach[centre]};
  }
};

// Without `pairs` it counts a particle's pairs; with them it lists them from the place that a scan
// gave it.
struct FindPairs {
  ParticleView particles;  // the active ones are this rank's centres
  Prediction prediction;
  uint32_t types;
  SphereCells cells;
  View<const Sphere> spheres;
  View<const uint32_t> heads;
  View<const uint32_t> entries;
  float length_per_quantum;
  View<uint32_t> places;
  View<Pair> pairs;
  View<uint64_t> centres;

  WEFT_HD void operator()(size_t row) const {
    if (pairs.empty()) {
      uint32_t count = 0;
      if (row < particles.tag.size()) for_spheres_around(row, [&](uint32_t, Vec3f) { ++count; });
      places[row] = count;
    } else if (uint32_t place = places[row]; place < places[row + 1]) {
      for_spheres_around(row, [&](uint32_t centre, Vec3f quanta) {
        const Vec3f offset = quanta * length_per_quantum;
        centres[place] = centre;
        pairs[place++] = {centre, static_cast<uint32_t>(row), offset, norm(offset)};
      });
    }
  }

  template <class Visit>
  WEFT_HD void for_spheres_around(uint32_t row, Visit visit) const {
    const Tag tag = particles.tag[row];
    if (tag.removed || (types >> static_cast<int>(tag.type) & 1) == 0) return;
    const Position at = prediction.position(particles, row);
    for (uint32_t sizes = cells.sizes_at(at); sizes != 0; sizes &= sizes - 1) {
      const int bits = lowest_bit(sizes);
      const uint32_t bucket = cells.bucket(at, bits);
      for (uint32_t place = heads[bucket]; place < heads[bucket + 1]; ++place) {
        const uint32_t centre = entries[place] / SphereCells::kCellsPerSphere;
        const Sphere sphere = spheres[centre];
        const Vec3f quanta = separation(at, sphere.position);
        if (!is_inside(quanta, sphere.radius) || SphereCells::bits_for(sphere.radius) != bits) {
          continue;
        }
        if (centre >= particles.active.size() || particles.active[centre] != row) {
          visit(centre, quanta);
        }
      }
    }
  }

  // In doubles, where the products are exact, so that both passes agree however they are compiled.
  static WEFT_HD bool is_inside(Vec3f quanta, float radius) {
    const Vec3d exact = vec_cast<double>(quanta);
    return std::fma(exact.x, exact.x, std::fma(exact.y, exact.y, exact.z * exact.z)) <
           static_cast<double>(radius) * radius;
  }
};

// Each centre counts its neighbours within a ladder of radii, so one pass finds the right one.
struct TrialCounts {
  static constexpr int kRungs = 16;
  static constexpr float kRatio = 1.08F;
  static constexpr float kPadding = kRatio * kRatio * kRatio;
  using Value = std::array<float, kRungs>;

  View<const float> top_radius;
  View<const Tag> tag;
  View<const uint32_t> slot;
  uint32_t types;
  View<const float> uncounted_gas;
  bool has_kernel;
  SmoothingKernel kernel;

  static WEFT_HD float radius(float guess, float largest, int rung) {
    return smaller(guess * kPadding, largest) * std::pow(kRatio, static_cast<float>(-rung));
  }

  WEFT_HD Value operator()(const Pair& pair) const {
    Value counts{};
    if (!is_counted(pair.row)) return counts;
    float q = pair.distance / top_radius[pair.centre];
    WEFT_UNROLL
    for (int rung = 0; rung < kRungs; ++rung, q *= kRatio) {
      if (q < 1) counts[rung] = has_kernel ? 4.18879F * kernel.norm * kernel(q).value : 1;
    }
    return counts;
  }
  static WEFT_HD Value combine(Value a, const Value& b) {
    for (int rung = 0; rung < kRungs; ++rung) a[rung] += b[rung];
    return a;
  }

  WEFT_HD bool is_counted(uint32_t row) const {
    const ParticleType type = tag[row].type;
    if ((types >> static_cast<int>(type) & 1) == 0) return false;
    return uncounted_gas.empty() || type != ParticleType::gas || uncounted_gas[slot[row]] <= 0;
  }
};

struct ClimbToTopRungs {
  float largest;
  View<float> radius;

  WEFT_HD void operator()(size_t i) const {
    radius[i] = TrialCounts::radius(radius[i], largest, 0);
  }
};

// The result is the number of centres whose ladders missed, and that now have a better guess.
struct ChooseRadii {
  using Value = uint32_t;
  View<const TrialCounts::Value> counts;
  float wanted_count;
  float largest_radius;
  float least_radius;
  View<float> radius;

  WEFT_HD Value operator()(size_t centre) const {
    const TrialCounts::Value& count = counts[centre];
    const auto at_rung = [&](int rung) {
      return TrialCounts::radius(radius[centre], largest_radius, rung);
    };
    // The next ladder overlaps the end at which this one missed, so the search never turns back.
    if (count[0] < wanted_count) {
      const float top = at_rung(0);
      const float growth = std::cbrt(wanted_count / larger(count[0], 1e-3F));
      radius[centre] = smaller(top * smaller(larger(growth, 1.2F), 2.0F), largest_radius);
      return top < largest_radius ? 1 : 0;
    }
    int rung = 1;
    while (rung < TrialCounts::kRungs && count[rung] >= wanted_count) ++rung;
    if (rung == TrialCounts::kRungs) {
      const float bottom = at_rung(rung - 1);
      const bool is_least = bottom <= least_radius;
      radius[centre] = is_least ? bottom : bottom / TrialCounts::kRatio / TrialCounts::kRatio;
      return is_least ? 0 : 1;
    }
    const float inner = std::cbrt(count[rung]);
    const float share = (std::cbrt(wanted_count) - inner) / (std::cbrt(count[rung - 1]) - inner);
    radius[centre] = at_rung(rung) * (1 + (TrialCounts::kRatio - 1) * smaller(share, 1.0F));
    return 0;
  }
  static WEFT_HD Value combine(Value a, Value b) { return a + b; }
};

struct RaiseRadii {
  float least;
  View<float> radius;

  WEFT_HD void operator()(size_t i) const { radius[i] = larger(radius[i], least); }
};

struct WidenIndices {
  View<const uint32_t> narrow;
  View<uint64_t> wide;

  WEFT_HD void operator()(size_t i) const { wide[i] = narrow[i]; }
};

}  // namespace weft
