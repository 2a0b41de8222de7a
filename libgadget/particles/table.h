#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libgadget/device/buffer.h"

namespace weft {

// Names a column of a Table.
template <class T>
struct Column {
  size_t index = 0;
};

// Columns of one length, which are reordered, grown and sent together.
class Table {
 public:
  explicit Table(Device& device) : device_(&device) {}

  // New columns and new rows start as zero bytes. Checkpoints know a column by its name.
  template <class T>
  Column<T> add_column(std::string name = {}) {
    static_assert(sizeof(T) % sizeof(uint32_t) == 0 && std::is_trivially_copyable_v<T>);
    return {add_words(std::move(name), sizeof(T) / sizeof(uint32_t))};
  }
  template <class T>
  std::optional<Column<T>> find_column(std::string_view name) const {
    const size_t index = std::find(names_.begin(), names_.end(), name) - names_.begin();
    return index < names_.size() ? std::optional(Column<T>{index}) : std::nullopt;
  }
  // Lasts until the table is resized or reordered.
  template <class T>
  View<T> operator[](Column<T> column) {
    return columns_[column.index].values.view().template as<T>().subview(0, size_);
  }

  size_t size() const { return size_; }
  void resize(size_t size);
  // Row i becomes what row order[i] was. Rows that are not named are dropped.
  void reorder(View<const uint32_t> order);
  RecordLayout record_layout();
  // In the order of the record layout's fields.
  const std::vector<std::string>& column_names() const { return names_; }

 private:
  struct Storage {
    size_t words;
    Buffer<uint32_t> values;
  };

  size_t add_words(std::string name, size_t words);

  Device* device_;
  std::vector<Storage> columns_;
  std::vector<std::string> names_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace weft
