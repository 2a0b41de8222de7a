#pragma once

#include <cstddef>
#include <cstdint>

#include "libgadget/core/vec3.h"

namespace weft {

// `size` places in even runs, one for each of `ranks` holders. A later holder has none.
struct Runs {
  int size;
  int ranks;
  int rank;

  WEFT_HD int first_of(int holder) const {
    return holder < ranks ? static_cast<int>(int64_t{size} * holder / ranks) : size;
  }
  WEFT_HD int count_of(int holder) const { return first_of(holder + 1) - first_of(holder); }
  WEFT_HD int holder_of(int place) const { return (int64_t{place + 1} * ranks - 1) / size; }
  WEFT_HD int first() const { return first_of(rank); }
  WEFT_HD int count() const { return count_of(rank); }
};

// How a cubic mesh of even size is cut into slabs. In real space one is a run of x planes, as
// [x][y][z] with rows padded to size + 2 floats. In Fourier space it is the same run of y, as
// [x][y][z] with size / 2 + 1 complex values in a row. A slab may be empty.
struct Slabs : Runs {
  WEFT_HD size_t row_floats() const { return size + 2; }
  WEFT_HD int row_modes() const { return size / 2 + 1; }

  // From -size / 2 + 1 to size / 2.
  WEFT_HD int wave_number(int index) const { return index <= size / 2 ? index : index - size; }
};

struct alignas(8) Complex {
  float re, im;
};

}  // namespace weft
