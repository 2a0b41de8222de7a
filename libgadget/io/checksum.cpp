#include "libgadget/io/checksum.h"

// Compiled in, for this processor's vector width and with no library to link.
#define XXH_INLINE_ALL
#if !defined(__clang__)
// GCC 12 warns of its own AVX-512 header.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#include <xxhash.h>

namespace weft {

uint64_t checksum(std::span<const std::byte> bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace weft
