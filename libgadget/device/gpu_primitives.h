#pragma once

#include "libgadget/device/device.h"

namespace weft {

// The part of the GPU device that needs CUB, which is slow to compile.
class GpuPrimitives : public Device {
 public:
  bool radix_sort(View<uint64_t> prev_keys, View<uint64_t> next_keys, View<uint32_t> prev_values,
                  View<uint32_t> next_values, int begin_bit, int end_bit) override;
  void exclusive_sum(View<uint32_t> values) override;
  void select(View<const uint8_t> values, uint8_t threshold, View<uint32_t> indices,
              View<uint32_t> count) override;
  std::vector<uint64_t> histogram(View<const uint8_t> values) override;

 protected:
  GpuPrimitives() : Device(true) {}
};

}  // namespace weft
