#pragma once

#include <algorithm>
#include <cstdint>

namespace weft {

// Some of one type's rows, numbered through the whole snapshot.
struct RowRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
  RowRange overlap(RowRange other) const {
    const uint64_t first = std::max(begin, other.begin);
    return {first, std::max(first, std::min(end, other.end))};
  }
};

// One of `parts` consecutive ranges whose sizes differ by 1 at most.
inline RowRange even_share(uint64_t rows, uint64_t part, uint64_t parts) {
  const auto edge = [&](uint64_t index) {
    return rows / parts * index + rows % parts * index / parts;
  };
  return {edge(part), edge(part + 1)};
}

}  // namespace weft
