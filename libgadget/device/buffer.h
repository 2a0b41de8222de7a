#pragma once

#include <utility>
#include <vector>

#include "libgadget/device/device.h"

namespace weft {

// Owns uninitialised device memory. It comes from a pool, so short-lived buffers are cheap.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Device& device, size_t size) : device_(&device), size_(size), bytes_(size * sizeof(T)) {
    if (size > 0) data_ = static_cast<T*>(device.allocate(bytes_));
  }
  Buffer(Device& device, const std::vector<T>& values) : Buffer(device, values.size()) {
    device.copy_bytes(data_, values.data(), bytes_);
  }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) device_->release(data_, bytes_);
  }

  size_t size() const { return size_; }
  View<T> view() { return {data_, size_}; }
  View<const T> view() const { return {data_, size_}; }
  // Keeps the memory.
  void truncate(size_t size) { size_ = std::min(size, size_); }

  void swap(Buffer& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(bytes_, other.bytes_);
  }

 private:
  Device* device_ = nullptr;
  T* data_ = nullptr;
  size_t size_ = 0;
  size_t bytes_ = 0;
};

template <class T>
Buffer<std::remove_const_t<T>> gather(Device& device, View<T> values, IndexList rows) {
  Buffer<std::remove_const_t<T>> chosen(device, rows.size());
  device.pack(RecordLayout::of(values), rows, chosen.view().template as<uint32_t>());
  return chosen;
}

// Takes over a buffer for one pass that reads `prev` and writes `next`.
template <class T>
class DoubleBuffer {
 public:
  DoubleBuffer(Device& device, Buffer<T>& current, size_t next_size)
      : prev_(current), next_(device, next_size) {}

  View<const T> prev() const { return prev_.view(); }
  View<T> next() { return next_.view(); }
  void swap() { prev_.swap(next_); }

 private:
  Buffer<T>& prev_;
  Buffer<T> next_;
};

}  // namespace weft
