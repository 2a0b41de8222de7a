#pragma once

#include "libgadget/device/view.h"

namespace weft::fof {

// Returns the old value.
template <class T>
WEFT_HD T compare_and_swap(T& target, T expected, T desired) {
#ifdef __CUDA_ARCH__
  using Native = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  return atomicCAS(reinterpret_cast<Native*>(&target), Native{expected}, Native{desired});
#else
  return __sync_val_compare_and_swap(&target, expected, desired);
#endif
}

// A word that other threads read and write meanwhile.
template <class T>
WEFT_HD volatile T& contested(T& word) {
  return word;
}

// Disjoint sets without locks. A parent always has a lower index than its child, so the root of a
// set is its lowest element whatever the order of the unions.
struct UnionFind {
  View<uint32_t> parents;

  // Halves the path on the way. A stale ancestor is still an ancestor, so plain stores will do.
  WEFT_HD uint32_t find(uint32_t element) const {
    for (uint32_t parent = contested(parents[element]); parent != element;) {
      const uint32_t grandparent = contested(parents[parent]);
      if (grandparent != parent) contested(parents[element]) = grandparent;
      element = parent;
      parent = grandparent;
    }
    return element;
  }

  WEFT_HD void unite(uint32_t a, uint32_t b) const {
    for (a = find(a), b = find(b); a != b;) {
      const uint32_t low = a < b ? a : b;
      const uint32_t high = a < b ? b : a;
      const uint32_t parent = compare_and_swap(parents[high], high, low);
      if (parent == high) return;
      a = find(parent);
      b = low;
    }
  }
};

}  // namespace weft::fof
