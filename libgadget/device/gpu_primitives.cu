#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "libgadget/core/narrow.h"
#include "libgadget/device/gpu_primitives.h"
#include "libgadget/device/launch.cuh"

namespace weft {
namespace {

// CUB is called twice: with no scratch it only reports how much it needs.
template <class Call>
void with_scratch(Device& device, Call call) {
  size_t bytes = 0;
  check_cuda(call(nullptr, bytes));
  Buffer<std::byte> scratch(device, std::max<size_t>(bytes, 1));
  check_cuda(call(scratch.view().data(), bytes));
}

struct Reaches {
  const uint8_t* values;
  uint8_t threshold;
  __device__ bool operator()(uint32_t index) const { return values[index] >= threshold; }
};

}  // namespace

bool GpuPrimitives::radix_sort(View<uint64_t> prev_keys, View<uint64_t> next_keys,
                               View<uint32_t> prev_values, View<uint32_t> next_values,
                               int begin_bit, int end_bit) {
  cub::DoubleBuffer<uint64_t> keys(prev_keys.data(), next_keys.data());
  cub::DoubleBuffer<uint32_t> values(prev_values.data(), next_values.data());
  with_scratch(*this, [&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values,
                                           narrow<uint32_t>(prev_keys.size()), begin_bit, end_bit);
  });
  return keys.Current() == next_keys.data();
}

void GpuPrimitives::exclusive_sum(View<uint32_t> values) {
  with_scratch(*this, [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.data(),
                                         narrow<uint32_t>(values.size()));
  });
}

void GpuPrimitives::select(View<const uint8_t> values, uint8_t threshold, View<uint32_t> indices,
                           View<uint32_t> count) {
  with_scratch(*this, [&](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<uint32_t>(0),
                                 indices.data(), count.data(), narrow<int64_t>(values.size()),
                                 Reaches{values.data(), threshold});
  });
}

std::vector<uint64_t> GpuPrimitives::histogram(View<const uint8_t> values) {
  if (values.empty()) return std::vector<uint64_t>(kHistogramBins);
  Buffer<uint32_t> counts(*this, kHistogramBins);
  with_scratch(*this, [&](void* scratch, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, values.data(), counts.view().data(),
                                               kHistogramBins + 1, 0, kHistogramBins,
                                               narrow<int>(values.size()));
  });
  const auto found = download(counts.view());
  return {found.begin(), found.end()};
}

}  // namespace weft
