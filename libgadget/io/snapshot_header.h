#pragma once

#include <cstdint>
#include <map>
#include <numeric>
#include <string>

#include "libgadget/core/units.h"
#include "libgadget/cosmology/cosmology.h"
#include "libgadget/io/number_tables.h"
#include "libgadget/particles/particles.h"

namespace weft {

// What a command made of another file. The numbers are stored.
enum class CopyKind : uint8_t { none = 0, converted = 1, with_forces = 2, in_group_order = 3 };

struct SnapshotHeader {
  double scale_factor = 0;
  double box = 0;
  Units units = {};
  StoredCosmology cosmology = {};  // to_stored gives a writer's
  // The type-1 count at the start of the run, which sets the softening. 0 stands for the present.
  uint64_t initial_dark_matter_count = 0;
  // The caller's own numbers, which are read back exactly.
  std::map<std::string, double> attributes = {};
  NumberTables tables = {};
  // Not read back, so that a run from a copy writes originals.
  CopyKind copy_kind = CopyKind::none;

  // Over all ranks and files. The writer finds these two by itself.
  TypeCounts counts = {};
  int piece_count = 1;

  // Set if nothing expands. The scale factor is then 1, and the cosmology empty.
  std::optional<double> static_time = {};
  double time() const { return static_time.value_or(scale_factor); }
  uint64_t particle_count() const { return std::reduce(counts.begin(), counts.end()); }
  // The count that sets the mean spacing: the initial dark matter's, or else that of all particles.
  uint64_t spacing_count() const {
    return initial_dark_matter_count > 0 ? initial_dark_matter_count : particle_count();
  }
  void stop_expansion(double at) {
    static_time = at;
    scale_factor = 1;
    cosmology = {};
  }
};

}  // namespace weft
