#pragma once

#include <functional>

#include "libgadget/device/device.h"
#include "libgadget/io/stored_column.h"

namespace weft {

// Thrown by a conversion for the first of its rows that it refuses.
struct BadRow : FileError {
  BadRow(uint64_t bad_row, const std::string& what_it_has) : FileError(what_it_has), row(bad_row) {}

  uint64_t row;
};

// How stored rows become rows in memory. Several threads may convert at once.
struct Conversion {
  size_t components;
  size_t element_bytes;
  // `values` are in this machine's byte order.
  std::function<void(Scalar scalar, const std::byte* values, RowRange rows, std::byte* converted)>
      apply;

  size_t row_bytes() const { return components * element_bytes; }
};

// Receives the converted rows in order, in memory that the device reaches at full speed.
using RowSink = std::function<void(std::span<const std::byte>)>;

// Each thread reads, converts and verifies whole blocks, which stay in its cache meanwhile.
class ColumnLoader {
 public:
  explicit ColumnLoader(Device& device) : device_(&device) {}

  // Returns the rows' part of the column's byte sum, if it has one.
  uint64_t load(const StoredColumn& column, RowRange rows, const Conversion& conversion,
                const RowSink& sink);

 private:
  uint64_t load_batch(const StoredColumn& column, RowRange rows, const Conversion& conversion,
                      std::byte* converted);

  Device* device_;
  std::vector<std::vector<std::byte>> blocks_;  // of each thread; fresh pages are slow to touch
};

}  // namespace weft
