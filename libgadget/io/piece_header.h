#pragma once

#include <array>
#include <functional>
#include <set>
#include <string>

#include "libgadget/io/h5.h"
#include "libgadget/io/snapshot_header.h"

namespace weft {

inline constexpr int32_t kFormatVersion = 1;

// The mass of every particle of a type, or 0 if the type has a Masses dataset.
using MassTable = std::array<double, kTypeCount>;

// What one file says about itself and its snapshot. A box or time that it lacks is 0.
struct PieceHeader {
  SnapshotHeader snapshot;
  TypeCounts counts = {};
  MassTable mass_table = {};
  uint64_t run_identifier = 0;  // shared by pieces that were written together; 0 if there is none

  // The rest is for readers only.
  enum class Totals { missing, low_words, whole } totals = Totals::whole;
  std::set<std::string> stated_units = {};
  double momentum_exponent = 1.5;  // a stored velocity times this power of a is a momentum
  bool holds_entropy = false;      // in place of the internal energy
};

// Time, box, cosmology and units, as attributes.
void write_universe(const h5::Group& group, const SnapshotHeader& snapshot);
void write_piece_header(const h5::File& file, const PieceHeader& header);
bool is_copy(const h5::File& file, CopyKind kind);
// Throws FileError for anything impossible, as do the next two.
PieceHeader read_piece_header(const h5::File& file);

// Box, time, units, cosmology and number of pieces, from a header of any format. `find` is asked
// for them by their names in Gadget's HDF5 files.
using NumberLookup = std::function<std::optional<double>(const std::string& name)>;
PieceHeader header_from_numbers(const NumberLookup& find);

// GADGET-4 has as many entries as it was compiled for.
template <class T>
std::array<T, kTypeCount> by_type(std::vector<T> entries, const std::string& name) {
  for (size_t type = kTypeCount; type < entries.size(); ++type) {
    if (entries[type] != 0) throw FileError(name + " names particle types above 5");
  }
  entries.resize(kTypeCount);
  std::array<T, kTypeCount> values{};
  std::ranges::copy(entries, values.begin());
  return values;
}

std::string type_group_name(int type);

}  // namespace weft
