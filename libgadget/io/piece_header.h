#pragma once

#include <array>
#include <string>

#include "libgadget/io/h5.h"
#include "libgadget/io/snapshot_header.h"

namespace weft {

inline constexpr int32_t kFormatVersion = 1;

// The mass of every particle of a type, or 0 if the type has a Masses dataset.
using MassTable = std::array<double, kTypeCount>;

// What one file says about itself and its snapshot.
struct PieceHeader {
  SnapshotHeader snapshot;
  TypeCounts counts = {};
  MassTable mass_table = {};
  bool has_totals = true;
  bool has_length_unit = true;
};

void write_piece_header(const h5::File& file, const PieceHeader& header);
// Throws h5::Error for anything missing or impossible.
PieceHeader read_piece_header(const h5::File& file);

std::string type_group_name(int type);

// Such as "(8, 3)", for messages.
template <class Integers>
std::string tuple_text(const Integers& values) {
  std::string text;
  for (const auto value : values) text += (text.empty() ? "" : ", ") + std::to_string(value);
  return "(" + text + ")";
}

}  // namespace weft
