#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft {

// A dataset's attribute with one checksum for each block of rows, so that a rank can verify its
// share alone. Both constants are part of the file format.
inline constexpr const char* kChecksumAttribute = "Checksums";
inline constexpr uint64_t kBlockRows = uint64_t{1} << 15;

// XXH3's 64 bits.
uint64_t checksum(std::span<const std::byte> bytes);

}  // namespace weft
