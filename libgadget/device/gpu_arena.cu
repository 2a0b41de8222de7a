#include <cuda.h>
#include <dlfcn.h>

#include "libgadget/device/gpu_arena.h"
#include "libgadget/device/launch.cuh"

// Looked up at run time, so that the program also starts where there is no driver.
#define WEFT_DRIVER(function) reinterpret_cast<decltype(&function)>(driver_function(#function))

namespace weft {
namespace {

constexpr size_t kAlignment = 256;

void* driver_function(const char* name) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
  if (function == nullptr) throw std::runtime_error(std::string("the CUDA driver lacks ") + name);
  return function;
}

void check_driver(CUresult status) {
  if (status != CUDA_SUCCESS)
    throw std::runtime_error("CUDA driver: error " + std::to_string(status));
}

size_t round_up(size_t bytes, size_t step) { return ceil_div(bytes, step) * step; }

CUmemAllocationProp memory_of(int device_index) {
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  kind.location.id = device_index;
  return kind;
}

}  // namespace

GpuArena::GpuArena(int device_index) : device_index_(device_index) {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  check_cuda(cudaMemGetInfo(&free_bytes, &total_bytes));
  const CUmemAllocationProp kind = memory_of(device_index);
  check_driver(WEFT_DRIVER(cuMemGetAllocationGranularity)(&page_bytes_, &kind,
                                                          CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
  reserved_bytes_ = round_up(total_bytes, page_bytes_);
  check_driver(WEFT_DRIVER(cuMemAddressReserve)(&base_, reserved_bytes_, 0, 0, 0));
}

GpuArena::~GpuArena() {
  cudaDeviceSynchronize();
  CUdeviceptr block = base_;
  for (const size_t bytes : block_bytes_)
    WEFT_DRIVER(cuMemUnmap)(std::exchange(block, block + bytes), bytes);
  WEFT_DRIVER(cuMemAddressFree)(base_, reserved_bytes_);
}

void GpuArena::back_up_to(size_t bytes) {
  const size_t more = round_up(bytes, page_bytes_) - backed_bytes_;
  const CUmemAllocationProp kind = memory_of(device_index_);
  CUmemGenericAllocationHandle block{};
  const CUresult status = bytes > reserved_bytes_
                              ? CUDA_ERROR_OUT_OF_MEMORY
                              : WEFT_DRIVER(cuMemCreate)(&block, more, &kind, 0);
  if (status == CUDA_ERROR_OUT_OF_MEMORY) {
    throw std::runtime_error("the GPU has no room for " + std::to_string(bytes) +
                             " bytes; use more GPUs");
  }
  check_driver(status);
  check_driver(WEFT_DRIVER(cuMemMap)(base_ + backed_bytes_, more, 0, block, 0));
  // The mapping keeps the memory.
  check_driver(WEFT_DRIVER(cuMemRelease)(block));
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  check_driver(WEFT_DRIVER(cuMemSetAccess)(base_ + backed_bytes_, more, &access, 1));
  block_bytes_.push_back(more);
  backed_bytes_ += more;
}

void* GpuArena::allocate(size_t bytes) {
  // Only then can compute-sanitizer tell where a buffer ends.
  if constexpr (WEFT_CHECKED) {
    void* memory = nullptr;
    check_cuda(cudaMallocAsync(&memory, bytes, nullptr));
    return memory;
  }
  const size_t begin = ranges_.take(round_up(bytes, kAlignment));
  if (ranges_.high_water() > backed_bytes_) back_up_to(ranges_.high_water());
  return reinterpret_cast<void*>(base_ + begin);
}

void GpuArena::release(void* memory, size_t bytes) {
  if constexpr (WEFT_CHECKED) {
    cudaFreeAsync(memory, nullptr);
  } else {
    ranges_.give_back(reinterpret_cast<CUdeviceptr>(memory) - base_, round_up(bytes, kAlignment));
  }
}

}  // namespace weft
