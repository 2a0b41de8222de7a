#pragma once

#include <optional>
#include <string>

namespace weft {

// `stem`.hdf5, or `stem`.K.hdf5 for one of several pieces.
std::string piece_path(const std::string& stem, int piece, int piece_count);

// The stem of a path that ends in .K.hdf5.
std::optional<std::string> stem_of_piece(const std::string& path);

// A file of the snapshot at a path that may leave out `.hdf5` and the piece number.
std::optional<std::string> find_snapshot_file(const std::string& path);

}  // namespace weft
