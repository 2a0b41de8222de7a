#pragma once

#include <algorithm>

#include "libgadget/core/vec3.h"
#include "libgadget/mesh/slabs.h"

namespace weft {

// The cells beyond a rank's own that the clouds of its particles reach, and that their gradients
// do.
inline constexpr int kDepositHalo = 1;
inline constexpr int kReadOutHalo = 3;

// A rank's part of the mesh. Neighbouring ranks cut a slab into `strips` pencils: along y in real
// space, and along z in Fourier space. With one strip, a pencil is the whole slab. Ranks that make
// up no whole slab hold nothing.
struct Pencils {
  Pencils(int size, int ranks, int rank) : Pencils(size, ranks, rank, strips_for(size, ranks)) {}
  Pencils(int size, int ranks, int rank, int strips)
      : slabs{{size, ranks / strips, rank / strips}},
        y{size, strips, rank % strips},
        z{slabs.row_modes(), strips, rank % strips},
        first_x(slabs.first()),
        x_count(slabs.count()),
        first_y(y.first()),
        y_count(y.count()),
        first_z(z.first()),
        z_count(z.count()),
        margin(strips > 1 ? kReadOutHalo : 0) {}

  // Each cut costs a transposition, so slabs are cut only as far as keeps them thick beside their
  // halos. Few strips also keep that transposition within a node.
  static int strips_for(int size, int ranks) {
    constexpr int kLeastPlanes = 16;
    constexpr int kLeastRows = 8;
    int strips = 1;
    while (size / (ranks / strips) < kLeastPlanes && 4 * strips * strips <= ranks &&
           size / (2 * strips) >= kLeastRows) {
      strips *= 2;
    }
    return strips;
  }

  Slabs slabs;
  Runs y;  // in real space
  Runs z;  // in Fourier space
  // This rank's runs, so that kernels need not divide.
  int first_x, x_count, first_y, y_count, first_z, z_count;
  // The rows that each plane has on either side of its own, in real space.
  int margin;

  WEFT_HD int strips() const { return y.ranks; }
  WEFT_HD int rank_of(int slab, int strip) const { return slab * strips() + strip; }

  WEFT_HD int plane_rows() const { return y_count + 2 * margin; }
  WEFT_HD size_t plane_floats() const { return plane_rows() * slabs.row_floats(); }
  size_t modes() const { return size_t{1} * slabs.size * x_count * z_count; }
  // Room for the transform, in either space.
  size_t floats() const { return std::max(x_count * plane_floats(), 2 * modes()); }

  // Of the mode at this place in one of this rank's rows, in Fourier space.
  WEFT_HD Vec3<int> wave_vector(uint32_t row, int place) const {
    return {slabs.wave_number(static_cast<int>(row / x_count)),
            slabs.wave_number(first_x + static_cast<int>(row % x_count)), first_z + place};
  }

  // The planes of all pencils are numbered through, rank after rank. This is a rank's first.
  WEFT_HD int first_number(int rank) const {
    const int slab = rank / strips();
    return slabs.first_of(slab) * strips() + rank % strips() * slabs.count_of(slab);
  }
  WEFT_HD int number_at(int cell_x, int cell_y) const {
    if (strips() == 1) return cell_x;
    const int slab = slabs.holder_of(cell_x);
    return first_number(rank_of(slab, y.holder_of(cell_y))) + cell_x - slabs.first_of(slab);
  }
};

}  // namespace weft
