#pragma once

#include "libgadget/mesh/rows.h"
#include "libgadget/particles/particle_view.h"
#include "libgenic/lattice.h"

namespace weft {

// One component of i n f(n^2) w, for the integer wave vector n and the white noise w.
struct ShapeDisplacement {
  Slabs slabs;
  int axis;
  View<const float> factor_at_n2;
  View<const Complex> noise;
  View<Complex> modes;

  WEFT_HD void operator()(RowShare share) const {
    const int nyquist = slabs.size / 2;
    const int x = static_cast<int>(share.row / slabs.count());
    const int y = slabs.first() + static_cast<int>(share.row % slabs.count());
    Vec3<int> n{slabs.wave_number(x), slabs.wave_number(y), 0};
    for (n.z = share.first; n.z <= nyquist; n.z += share.step) {
      // In the two end planes a Nyquist derivative has no real part. FFTW would drop it by itself,
      // but cuFFT needs Hermitian input.
      const bool vanishes = n[axis] == nyquist && (n.z == 0 || n.z == nyquist);
      const float factor = vanishes ? 0 : static_cast<float>(n[axis]) * factor_at_n2[dot(n, n)];
      const size_t index = size_t{share.row} * slabs.row_modes() + n.z;
      const Complex w = noise[index];
      modes[index] = {-factor * w.im, factor * w.re};
    }
  }
};

struct ReadAtLattice {
  Slabs slabs;
  LatticeShare share;
  View<const MeshWeight> weights;
  View<const float> mesh;
  View<const float> plane_above;  // the one after this rank's last
  int axis;
  View<Vec3f> vectors;

  WEFT_HD void operator()(size_t index) const {
    const Vec3<uint32_t> site = share.site(index);
    vectors[index][axis] = blend(weights[site.x], [&](int x) {
      const size_t own_x = x - slabs.first();
      const size_t floats = slabs.plane_floats();
      const auto plane =
          own_x * floats < mesh.size() ? mesh.subview(own_x * floats, floats) : plane_above;
      return blend(weights[site.y], [&](int y) {
        return blend(weights[site.z],
                     [&](int z) { return plane[wrap(y) * slabs.row_floats() + wrap(z)]; });
      });
    });
  }

  WEFT_HD int wrap(int plane) const { return plane == slabs.size ? 0 : plane; }

  // By default the points lie on mesh nodes, and one value of the eight is enough.
  template <class ValueAt>
  WEFT_HD static float blend(MeshWeight weight, ValueAt value_at) {
    const float lower = value_at(weight.lower_plane);
    if (weight.upper_weight == 0) return lower;
    return lower + weight.upper_weight * (value_at(weight.lower_plane + 1) - lower);
  }
};

struct PlaceParticles {
  ParticleView particles;
  LatticeShare share;
  View<const Vec3f> displacements;  // in units of the box
  float momentum_per_displacement;
  float mass;
  uint64_t first_id;

  WEFT_HD void operator()(size_t index) const {
    const uint32_t particle = particles.active[index];
    const double offset = share.lattice.offset;
    const Vec3d site = vec_cast<double>(share.site(index)) + Vec3d{offset, offset, offset};
    const Vec3f displacement = displacements[index];
    particles.position[particle] =
        to_position(site * (1.0 / share.lattice.side) + vec_cast<double>(displacement), 1);
    particles.momentum[particle] = displacement * momentum_per_displacement;
    particles.mass[particle] = mass;
    particles.id[particle] = first_id + share.lattice.number(share.site(index));
  }
};

}  // namespace weft
