#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "libgadget/core/portable.h"

namespace weft {

// Marks this thread as running a CPU kernel, for the assertions of a checked build.
class KernelScope {
 public:
  KernelScope() { ++depth(); }
  ~KernelScope() { --depth(); }
  KernelScope(const KernelScope&) = delete;
  KernelScope& operator=(const KernelScope&) = delete;

  static int& depth() {
    thread_local int open_scopes = 0;
    return open_scopes;
  }
};

// A span of device memory. Only kernels may read its elements.
template <class T>
class View {
 public:
  View() = default;
  WEFT_HD View(T* data, size_t size) : data_(data), size_(size) {}
  template <class Mutable>
  requires std::is_same_v<const Mutable, T> WEFT_HD View(View<Mutable> other)
      : View(other.data(), other.size()) {}

  WEFT_HD T& operator[](size_t index) const {
#if WEFT_CHECKED
    assert(index < size_);
#ifndef __CUDA_ARCH__
    assert(KernelScope::depth() > 0 && "device memory is read outside a kernel");
#endif
#endif
    return data_[index];
  }

  WEFT_HD T* data() const { return data_; }
  WEFT_HD size_t size() const { return size_; }
  WEFT_HD bool empty() const { return size_ == 0; }
  WEFT_HD View subview(size_t first, size_t count) const {
    assert(!WEFT_CHECKED || first + count <= size_);
    return {data_ + first, count};
  }
  template <class Other>
  View<Other> as() const {
    return {reinterpret_cast<Other*>(data_), size_ * sizeof(T) / sizeof(Other)};
  }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

// Chosen indices, or a plain run of them, which needs no memory.
class IndexList {
 public:
  IndexList() = default;
  IndexList(View<const uint32_t> indices) : indices_(indices), size_(indices.size()) {}
  IndexList(View<uint32_t> indices) : IndexList(View<const uint32_t>(indices)) {}
  static IndexList run(size_t first, size_t count) {
    IndexList list;
    list.first_ = static_cast<uint32_t>(first);
    list.size_ = count;
    return list;
  }

  WEFT_HD uint32_t operator[](size_t index) const {
    return indices_.empty() ? first_ + static_cast<uint32_t>(index) : indices_[index];
  }
  WEFT_HD size_t size() const { return size_; }
  IndexList slice(size_t first, size_t count) const {
    return indices_.empty() ? run(first_ + first, count) : indices_.subview(first, count);
  }

 private:
  View<const uint32_t> indices_;
  uint32_t first_ = 0;
  size_t size_ = 0;
};

}  // namespace weft
