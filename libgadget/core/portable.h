#pragma once

// Marks a function that kernels call, on either back end.
#ifdef __CUDACC__
#define WEFT_HD __host__ __device__ __forceinline__
#else
#define WEFT_HD inline __attribute__((always_inline))
#endif

// For the lambdas of the CPU's inner loops.
#define WEFT_INLINE __attribute__((always_inline))

#ifdef __CUDA_ARCH__
#define WEFT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define WEFT_UNROLL
#else
#define WEFT_UNROLL _Pragma("GCC unroll 32")
#endif
