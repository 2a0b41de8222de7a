#pragma once

#include <optional>
#include <string>

namespace weft {

// Without .hdf5 or .h5.
std::string without_extension(const std::string& path);

// `stem`.hdf5, or `stem`.K.hdf5 for one of several pieces.
std::string piece_path(const std::string& stem, int piece, int piece_count);

// Another piece of the snapshot whose piece ends in .K, .K.hdf5 or .K.h5.
std::optional<std::string> sibling_piece(const std::string& path, int piece);

// A file of the snapshot, or its bigfile folder, at a path that may leave out `.hdf5`, the piece
// number and GADGET-4's snapdir_NNN, or that names a folder with the pieces of one snapshot.
// A missing snap_NNN stands for MP-Gadget's PART_NNN beside it, so that a run can move over.
std::optional<std::string> find_snapshot_file(const std::string& path);

}  // namespace weft
