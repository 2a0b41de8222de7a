#pragma once

#include <bit>

#include "libgadget/physics/fof/list_kernels.h"
#include "libgadget/physics/fof/member_kernels.h"

// Lengths are in quanta.
namespace weft::fof {

// Fewer particles than this say nothing about density or circular velocity.
inline constexpr uint32_t kFewestInside = 5;
inline constexpr int kThresholdCount = 4;

// A shell is a particle as a group's centre sees it. Their keys sort by group, then by radius.
struct ShellView {
  View<uint64_t> keys;
  View<float> masses;

  WEFT_HD void set(size_t shell, uint32_t group, uint64_t squared_radius, float mass) const {
    const float radius = std::sqrt(static_cast<float>(squared_radius));
    keys[shell] = uint64_t{group} << 32 | std::bit_cast<uint32_t>(radius);
    masses[shell] = mass;
  }
  WEFT_HD double radius(size_t shell) const {
    return std::bit_cast<float>(static_cast<uint32_t>(keys[shell]));
  }
};

struct ListMemberShells {
  MemberView members;
  View<const Position> centres;
  ShellView shells;

  WEFT_HD void operator()(uint32_t group, uint32_t place) const {
    const Member member = members[place];
    shells.set(place, group, distance_squared(member.position, centres[group]), member.mass);
  }
};

// A request for all particles within a ball.
struct Sphere {
  Ball ball;
  uint32_t rank;  // that asks
  uint32_t index;
};

// Takes one row of blocks of a sphere. Without `shells` it counts the particles inside; with them
// it lists them from the place that a scan gave it.
struct ListSphereShells {
  CellView cells;
  View<const float> mass;
  View<const Sphere> spheres;
  View<const uint32_t> first_rows;
  View<uint32_t> places;
  ShellView shells;

  WEFT_HD void operator()(uint32_t which, uint32_t row) const {
    const Sphere sphere = spheres[which];
    const bool lists = !shells.keys.empty();
    uint32_t place = lists ? places[row] : 0;
    if (lists && place == places[row + 1]) return;
    cells.for_cells_in_row(sphere.ball, row - first_rows[which], [&](uint32_t cell) {
      for (uint32_t point = cells.begin(cell), end = cells.end(cell); point < end; ++point) {
        const uint64_t squared = distance_squared(cells.position[point], sphere.ball.centre);
        if (squared > uint64_t{sphere.ball.radius} * sphere.ball.radius) continue;
        if (lists) shells.set(place, sphere.index, squared, mass[cells.item[point]]);
        ++place;
      }
    });
    if (!lists) places[row] = place;
  }
};

struct SumShellMasses {
  using Value = double;

  ShellView shells;

  WEFT_HD double operator()(const Chunk& chunk) const {
    double sum = 0;
    for (uint32_t shell = chunk.begin; shell < chunk.end; ++shell) sum += shells.masses[shell];
    return sum;
  }
};

// Sorted shells.
struct ProfileView {
  ShellView shells;
  View<const uint32_t> heads;
  View<const double> mass_before;  // each chunk, in its group

  // Calls visit(shell, mass up to and with it) for those with enough particles inside.
  template <class Visit>
  WEFT_HD void go_outwards(const Chunk& chunk, Visit visit) const {
    double mass = mass_before[chunk.index];
    for (uint32_t shell = chunk.begin; shell < chunk.end; ++shell) {
      mass += shells.masses[shell];
      if (shell - heads[chunk.segment] + 1 >= kFewestInside) visit(shell, mass);
    }
  }
};

struct FindCircularPeak {
  struct Value {
    double mass_over_radius = 0;
    double radius = 0;

    WEFT_HD void append(const Value& other) {
      if (other.mass_over_radius > mass_over_radius) *this = other;
    }
  };

  ProfileView profile;

  WEFT_HD Value operator()(const Chunk& chunk) const {
    Value peak;
    profile.go_outwards(chunk, [&](uint32_t shell, double mass) {
      const double radius = profile.shells.radius(shell);
      if (radius > 0) peak.append({mass / radius, radius});
    });
    return peak;
  }
};

// The mass within the first radius at which mass / radius^3 falls to each threshold; 0 if it starts
// below.
struct FindCrossings {
  static constexpr double kFurtherOut = -1;

  struct Value {
    double masses[kThresholdCount] = {kFurtherOut, kFurtherOut, kFurtherOut, kFurtherOut};

    void append(const Value& other) {
      for (int kind = 0; kind < kThresholdCount; ++kind) {
        if (masses[kind] == kFurtherOut) masses[kind] = other.masses[kind];
      }
    }
  };

  ProfileView profile;
  View<const Sphere> spheres;
  double thresholds[kThresholdCount];

  WEFT_HD Value operator()(const Chunk& chunk) const {
    Value found;
    profile.go_outwards(chunk, [&](uint32_t shell, double mass) {
      const double inner = profile.shells.radius(shell);
      const double outer = shell + 1 < profile.heads[chunk.segment + 1]
                               ? profile.shells.radius(shell + 1)
                               : spheres[chunk.segment].ball.radius;
      for (int kind = 0; kind < kThresholdCount; ++kind) {
        if (found.masses[kind] == kFurtherOut && mass < thresholds[kind] * outer * outer * outer) {
          found.masses[kind] = mass < thresholds[kind] * inner * inner * inner ? 0 : mass;
        }
      }
    });
    return found;
  }
};

}  // namespace weft::fof
