#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>

#include "libgadget/device/view.h"

namespace weft {

// The columns whose elements, side by side, make one record for MPI or one row for a file.
struct RecordLayout {
  static constexpr int kMaxWords = 95;
  struct Field {
    uint32_t* column;
    int words;
  };

  template <class... T>
  static RecordLayout of(View<T>... columns) {
    RecordLayout layout;
    (layout.add(columns), ...);
    return layout;
  }

  template <class T>
  void add(View<T> column, int element_words = sizeof(T) / sizeof(uint32_t)) {
    static_assert(sizeof(T) % sizeof(uint32_t) == 0);
    if (words + element_words > kMaxWords) throw std::length_error("a record has too many words");
    const auto* first_word = reinterpret_cast<const uint32_t*>(column.data());
    fields[field_count++] = {const_cast<uint32_t*>(first_word), element_words};
    words += element_words;
  }

  std::array<Field, kMaxWords> fields{};
  int field_count = 0;
  int words = 0;
};

}  // namespace weft
