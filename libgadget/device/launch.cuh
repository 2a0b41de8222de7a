#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

#include "libgadget/core/search.h"
#include "libgadget/device/buffer.h"

namespace weft {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kWholeWarp = 0xffffffff;
inline constexpr size_t kBlockSize = 256;

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

template <class Kernel>
__global__ void __launch_bounds__(kBlockSize)
    run_each(size_t count, const __grid_constant__ Kernel kernel) {
  const size_t index = blockIdx.x * kBlockSize + threadIdx.x;
  if (index < count) kernel(index);
}

template <class Kernel>
void gpu_for_each(size_t count, const Kernel& kernel) {
  run_each<<<ceil_div(count, kBlockSize), kBlockSize>>>(count, kernel);
  check_cuda(cudaGetLastError());
}

template <class Kernel>
__global__ void __launch_bounds__(kBlockSize)
    reduce_blocks(size_t count, const __grid_constant__ Kernel kernel,
                  View<typename Kernel::Value> partial) {
  using Value = typename Kernel::Value;
  __shared__ alignas(Value) std::byte storage[kBlockSize * sizeof(Value)];
  auto* values = reinterpret_cast<Value*>(storage);
  Value value{};
  for (size_t i = blockIdx.x * kBlockSize + threadIdx.x; i < count; i += gridDim.x * kBlockSize) {
    value = Kernel::combine(value, kernel(i));
  }
  for (unsigned half = kBlockSize / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) values[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x < half) value = Kernel::combine(value, values[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) partial[blockIdx.x] = value;
}

template <class Kernel>
typename Kernel::Value gpu_reduce(Device& device, size_t count, const Kernel& kernel) {
  constexpr size_t kMaxBlocks = 1024;
  Buffer<typename Kernel::Value> partial(device, std::min(kMaxBlocks, ceil_div(count, kBlockSize)));
  reduce_blocks<<<partial.size(), kBlockSize>>>(count, kernel, partial.view());
  check_cuda(cudaGetLastError());
  typename Kernel::Value total{};
  for (const auto& value : device.download(partial.view())) total = Kernel::combine(total, value);
  return total;
}

}  // namespace weft

// A module's .cu file names its kernels with these, inside namespace weft.
#define WEFT_FOR_EACH(...) template void gpu_for_each(size_t, const __VA_ARGS__&)
#define WEFT_REDUCE(...) template __VA_ARGS__::Value gpu_reduce(Device&, size_t, const __VA_ARGS__&)
