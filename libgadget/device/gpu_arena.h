#pragma once

#include <cstddef>
#include <vector>

#include "libgadget/device/free_ranges.h"

namespace weft {

// A GPU's buffers, in one range of addresses that is backed by memory as far as it is used. CUDA's
// own pool cannot join its blocks, and holds up to two thirds more. A freed range may be taken
// again at once, because all work is on one stream.
class GpuArena {
 public:
  explicit GpuArena(int device_index);
  ~GpuArena();
  GpuArena(const GpuArena&) = delete;
  GpuArena& operator=(const GpuArena&) = delete;

  void* allocate(size_t bytes);
  void release(void* memory, size_t bytes);
  size_t backed_bytes() const { return backed_bytes_; }

 private:
  void back_up_to(size_t bytes);

  int device_index_;
  size_t page_bytes_ = 0;
  size_t reserved_bytes_ = 0;
  size_t backed_bytes_ = 0;
  unsigned long long base_ = 0;
  std::vector<size_t> block_bytes_;
  FreeRanges ranges_;
};

}  // namespace weft
