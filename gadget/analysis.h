#pragma once

#include <array>
#include <string>
#include <string_view>

#include "libgadget/comm/context.h"
#include "libgadget/io/snapshot_reader.h"
#include "libgadget/params/params.h"

// What the commands that analyse a snapshot share. All that takes a context is collective.
namespace weft {

inline constexpr std::array<std::string_view, kTypeCount> kSpeciesNames{
    "gas", "dark_matter", "neutrinos", "other", "stars", "black_holes"};

// Only the columns that a command needs, which halves the time and memory of reading.
class LoadedSnapshot {
 public:
  LoadedSnapshot(Context& context, const std::string& path, const SnapshotHeader& header,
                 WantedColumns wanted = {});

  ParticleView all() { return rows(0, first_.back()); }
  ParticleView of(int type) { return rows(first_[type], first_[type + 1] - first_[type]); }
  // The rows of one type in a column of all particles.
  template <class T>
  View<T> of(int type, View<T> column) const {
    return column.subview(first_[type], first_[type + 1] - first_[type]);
  }

 private:
  ParticleView rows(size_t first, size_t count);

  std::array<size_t, kTypeCount + 1> first_{};
  Buffer<Position> position_;
  Buffer<float> mass_;
  Buffer<Vec3f> momentum_;
  Buffer<uint64_t> id_;
};

// A command's own, and those that give what a snapshot's header lacks.
std::vector<ParamTable> analysis_parameters(ParamTable own = {});

// A fast size for a mesh with two cells to a spacing of the most numerous type.
int mesh_size_for(const SnapshotHeader& header);

// 0, 1 or 2 for a parameter that says x, y or z.
int read_axis(const Params& params, std::string_view name);

}  // namespace weft
