#pragma once

#include <numbers>

#include "libgadget/physics/fof/list_kernels.h"
#include "libgadget/physics/fof/member_kernels.h"

// Lengths are in quanta.
namespace weft::fof {

// Takes each coordinate as an angle. Their mean direction lies amid the members, even of a group
// that is longer than half the box.
struct SumDirections {
  static constexpr double kRadiansPerQuantum = 2 * std::numbers::pi / kQuantaPerBox;

  struct Value {
    Vec3f cosines;
    Vec3f sines;

    void append(const Value& other) {
      cosines += other.cosines;
      sines += other.sines;
    }
    Position mean() const {
      const Vec3d angles{std::atan2(sines.x, cosines.x), std::atan2(sines.y, cosines.y),
                         std::atan2(sines.z, cosines.z)};
      return wrap_quanta(angles * (1 / kRadiansPerQuantum));
    }
  };

  MemberView members;

  WEFT_HD Value operator()(const Chunk& chunk) const {
    Value sum;
    for (uint32_t place = chunk.begin; place < chunk.end; ++place) {
      const Vec3f angles = separation(members[place].position, {}) * float{kRadiansPerQuantum};
      sum.cosines += {std::cos(angles.x), std::cos(angles.y), std::cos(angles.z)};
      sum.sines += {std::sin(angles.x), std::sin(angles.y), std::sin(angles.z)};
    }
    return sum;
  }
};

// A member's potential due to its own group, from an even sample of it if that is large. The unit
// is arbitrary.
struct EstimatePotential {
  static constexpr uint32_t kMostSources = 1024;

  MemberView members;
  View<const uint32_t> heads;
  float softening;
  View<float> potential;

  WEFT_HD void operator()(uint32_t group, uint32_t place) const {
    const uint32_t end = heads[group + 1];
    const uint32_t stride = ceil_div(end - heads[group], kMostSources);
    const Position at = members[place].position;
    float sum = 0;
    for (uint32_t other = heads[group]; other < end; other += stride) {
      const Member source = members[other];
      const Vec3f offset = separation(source.position, at);
      sum -= source.mass * inverse_sqrt(dot(offset, offset) + softening * softening);
    }
    potential[place] = sum;
  }
};

// Sums weighted by mass, of offsets r from a group's origin and of momenta p.
struct Moments {
  double masses[kTypeCount]{};
  Vec3d r;
  Vec3d p;
  Vec3d r_cross_p;
  Vec3d r_r[3];
  double p_p = 0;
  uint64_t lowest_id = ~uint64_t{0};
  float lowest_potential = INFINITY;
  Position deepest;

  WEFT_HD void append(const Moments& other) {
    for (int type = 0; type < kTypeCount; ++type) masses[type] += other.masses[type];
    r += other.r;
    p += other.p;
    r_cross_p += other.r_cross_p;
    for (int axis = 0; axis < 3; ++axis) r_r[axis] += other.r_r[axis];
    p_p += other.p_p;
    lowest_id = smaller(lowest_id, other.lowest_id);
    if (other.lowest_potential < lowest_potential) {
      lowest_potential = other.lowest_potential;
      deepest = other.deepest;
    }
  }
};

struct SumMoments {
  using Value = Moments;

  MemberView members;
  View<const Position> origins;
  View<const float> estimated_potential;  // of each place; empty if the members have their own

  WEFT_HD Moments operator()(const Chunk& chunk) const {
    Moments sum;
    sum.deepest = members[chunk.begin].position;
    for (uint32_t place = chunk.begin; place < chunk.end; ++place) {
      const Member member = members[place];
      const double mass = member.mass;
      const auto r = vec_cast<double>(vec_cast<int32_t>(member.position - origins[chunk.segment]));
      const auto p = vec_cast<double>(member.momentum);
      Moments one{.r = r * mass,
                  .p = p * mass,
                  .r_cross_p = cross(r, p) * mass,
                  .r_r = {r * (r.x * mass), r * (r.y * mass), r * (r.z * mass)},
                  .p_p = dot(p, p) * mass,
                  .lowest_id = member.id,
                  .lowest_potential =
                      estimated_potential.empty() ? member.potential : estimated_potential[place],
                  .deepest = member.position};
      for (uint32_t type = 0; type < kTypeCount; ++type)
        one.masses[type] = type == member.type ? mass : 0;
      sum.append(one);
    }
    return sum;
  }
};

}  // namespace weft::fof
