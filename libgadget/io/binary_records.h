#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libgadget/io/piece_header.h"
#include "libgadget/io/stored_column.h"

// The frame of Gadget's binary files: records between two copies of their length, the header first.
namespace weft {

struct BinaryRecord {
  std::string tag;  // empty in format 1
  uint64_t offset;
  uint64_t bytes;
};

struct BinaryFile {
  bool swapped = false;
  PieceHeader header = {};
  bool is_gadget4 = false;
  bool has_cooling = false;
  std::vector<BinaryRecord> records = {};  // after the header, and without the empty ones
};

// Empty if the file starts like neither format. Throws FileError if it is damaged further on.
std::optional<BinaryFile> scan_binary_file(const RawFile& file);

}  // namespace weft
