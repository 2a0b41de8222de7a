#pragma once

#include <cmath>
#include <numbers>

#include "libgadget/core/search.h"
#include "libgadget/mesh/cloud_kernels.h"
#include "libgadget/particles/particle_view.h"
#include "libgenic/lattice.h"
#include "libgenic/ranlux.h"

namespace weft {

// In units of the box.
struct Motion {
  Vec3f displacement;
  Vec3f rate;  // its derivative by ln a
};

struct FindHolders {
  Pencils pencils;
  View<const Position> position;
  View<uint64_t> holders;

  WEFT_HD void operator()(size_t i) const {
    const int size = pencils.slabs.size;
    holders[i] = pencils.rank_of(pencils.slabs.holder_of(Cloud(position[i].x, size).cell),
                                 pencils.y.holder_of(Cloud(position[i].y, size).cell));
  }
};

// What a mesh contributes to one axis of the motions.
struct MotionWeights {
  int axis;
  float displacement;
  float rate;
};

// A rank's pencil of a mesh in real space, read by cloud-in-cell interpolation.
struct MeshView {
  static constexpr int kHalo = 1;
  static size_t floats(const Pencils& own) { return own.floats() + 2 * kHalo * own.plane_floats(); }

  Pencils own;
  View<const float> values;  // with the halo

  WEFT_HD float at(Vec3<MeshWeight> point) const {
    return blend(point.x, [&](int x) {
      const size_t plane = (x - own.first_x + kHalo) * own.plane_floats();
      return blend(point.y, [&](int y) {
        // Rows wrap only in a whole slab; a pencil has margins.
        const int row = wrap(y - own.first_y + own.margin, own.plane_rows());
        const size_t first = plane + row * own.slabs.row_floats();
        return blend(point.z, [&](int z) { return values[first + wrap(z, own.slabs.size)]; });
      });
    });
  }

  WEFT_HD static int wrap(int place, int period) { return place == period ? 0 : place; }

  // By default the points lie on mesh nodes, and one value of the eight is enough.
  template <class ValueAt>
  WEFT_HD static float blend(MeshWeight weight, ValueAt value_at) {
    const float lower = value_at(weight.lower_plane);
    if (weight.upper_weight == 0) return lower;
    return lower + weight.upper_weight * (value_at(weight.lower_plane + 1) - lower);
  }
};

struct LatticePoints {
  LatticeShare share;
  View<const MeshWeight> weights;

  WEFT_HD Vec3<MeshWeight> operator()(size_t index, int /*mesh_size*/) const {
    const Vec3<uint32_t> site = share.site(index);
    return {weights[site.x], weights[site.y], weights[site.z]};
  }
};

struct ScatteredPoints {
  View<const Position> position;

  WEFT_HD Vec3<MeshWeight> operator()(size_t index, int mesh_size) const {
    const auto along = [&](uint64_t coordinate) {
      const uint64_t scaled = coordinate * mesh_size;
      return MeshWeight{static_cast<int>(scaled >> 32),
                        static_cast<float>(static_cast<uint32_t>(scaled)) * 0x1p-32F};
    };
    return {along(position[index].x), along(position[index].y), along(position[index].z)};
  }
};

template <class Points>
struct AddMotion {
  MeshView mesh;
  Points points;
  MotionWeights weights;
  View<Motion> motions;

  WEFT_HD void operator()(size_t index) const {
    const float value = mesh.at(points(index, mesh.own.slabs.size));
    motions[index].displacement[weights.axis] += weights.displacement * value;
    motions[index].rate[weights.axis] += weights.rate * value;
  }
};

struct PlaceParticles {
  ParticleView particles;
  LatticeShare share;
  View<const Position> glass;  // empty for a lattice
  View<const Motion> motions;
  float momentum_per_rate;
  float mass;
  uint64_t first_id;

  WEFT_HD void operator()(size_t index) const {
    const uint32_t particle = particles.active[index];
    const Vec3<uint32_t> site = share.site(index);
    const Vec3d start = glass.empty() ? share.lattice.point(site) : to_coordinates(glass[index], 1);
    particles.position[particle] =
        to_position(start + vec_cast<double>(motions[index].displacement), 1);
    particles.momentum[particle] = motions[index].rate * momentum_per_rate;
    particles.mass[particle] = mass;
    particles.id[particle] = first_id + share.lattice.number(site);
  }
};

// Over the rows of a lattice, each with its own generator.
struct AddThermalMomenta {
  int side;
  View<const uint32_t> seeds;
  View<const double> cumulative_counts;  // at evenly spaced momenta from 0 to `highest`
  double highest;
  View<Vec3f> momenta;

  WEFT_HD void operator()(size_t row) const {
    Ranlux random(seeds[row]);
    for (int i = 0; i < side; ++i) {
      const double size = quantile(random.uniform());
      const double azimuth = 2 * std::numbers::pi * random.uniform();
      const double cosine = 2 * random.uniform() - 1;
      const double sine = std::sqrt(1 - cosine * cosine);
      momenta[row * side + i] +=
          vec_cast<float>(Vec3d{sine * std::cos(azimuth), sine * std::sin(azimuth), cosine} * size);
    }
  }

  WEFT_HD double quantile(double fraction) const {
    const size_t steps = cumulative_counts.size() - 1;
    const double count = fraction * cumulative_counts[steps];
    const size_t above =
        partition_point(size_t{1}, steps, [&](size_t i) { return cumulative_counts[i] < count; });
    const double back = (cumulative_counts[above] - count) /
                        (cumulative_counts[above] - cumulative_counts[above - 1]);
    return highest * (static_cast<double>(above) - back) / static_cast<double>(steps);
  }
};

}  // namespace weft
