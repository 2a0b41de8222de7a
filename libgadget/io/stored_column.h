#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libgadget/io/file_error.h"
#include "libgadget/io/row_range.h"
#include "libgadget/io/snapshot_field.h"

namespace weft {

// A kind of number in a file.
struct Scalar {
  enum class Kind { other, real, signed_integer, unsigned_integer };

  Kind kind = Kind::other;
  size_t bytes = 0;      // 1, 2, 4 or 8; a real has 4 or 8
  bool swapped = false;  // not in this machine's byte order

  bool is_number() const { return kind != Kind::other; }
  bool is_integer() const { return is_number() && kind != Kind::real; }

  void to_native_order(std::span<std::byte> values) const;
  // From values in this machine's order, to floats, doubles or integers of 32 or 64 bits.
  template <class To>
  void convert(const std::byte* values, std::span<To> converted) const;
};

// Rows that lie one after the other in a file.
struct Extent {
  std::string path;
  uint64_t offset = 0;
  uint64_t rows = 0;
};

// Where one dataset of one type lies in a piece, whatever the format.
struct StoredColumn {
  std::string place;  // for messages
  Scalar scalar = {};
  uint64_t rows = 0;
  size_t components = 1;
  std::vector<Extent> extents = {};
  // For rows that are not plain bytes in a file. One thread at a time.
  std::function<void(RowRange, std::byte*)> produce = {};

  std::optional<Dimension> dimension = {};
  std::vector<uint64_t> checksums = {};   // of each block of rows, if the file has them
  std::optional<uint32_t> byte_sum = {};  // bigfile's checksum

  size_t row_bytes() const { return components * scalar.bytes; }
};

// An open file that any number of threads may read. Throws FileError.
class RawFile {
 public:
  explicit RawFile(const std::string& path);
  ~RawFile();
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;

  uint64_t size() const;
  void read(uint64_t offset, std::span<std::byte> bytes) const;

 private:
  int descriptor_;
};

// Opens the files that hold some rows of a column.
class RowReader {
 public:
  RowReader(const StoredColumn& column, RowRange rows);

  // Any of those rows, as they are stored.
  void read(RowRange rows, std::byte* bytes) const;

 private:
  struct Part {
    Part(const Extent& extent, RowRange held)
        : file(extent.path), offset(extent.offset), rows(held) {}

    RawFile file;
    uint64_t offset;
    RowRange rows;
  };

  const StoredColumn* column_;
  std::deque<Part> parts_;
};

}  // namespace weft
