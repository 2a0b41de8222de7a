#include "libgadget/io/download.h"

#include "libgadget/device/buffer.h"

namespace weft {
namespace {

// On all threads, which also share the faults of fresh pages.
void copy_in_parallel(std::span<const std::byte> from, std::byte* to) {
  constexpr size_t kBlock = size_t{1} << 18;
#pragma omp parallel for schedule(static) if (from.size() > kBlock)
  for (size_t first = 0; first < from.size(); first += kBlock) {
    std::copy_n(&from[first], std::min(kBlock, from.size() - first), to + first);
  }
}

}  // namespace

void download_rows(Device& device, const RecordLayout& layout, IndexList rows, uint32_t* host) {
  constexpr size_t kChunkWords = size_t{1} << 22;
  const size_t chunk_rows = std::min(rows.size(), kChunkWords / layout.words);
  Buffer<uint32_t> packed(device, chunk_rows * layout.words);
  for (size_t first = 0; first < rows.size(); first += chunk_rows) {
    const size_t count = std::min(chunk_rows, rows.size() - first);
    device.pack(layout, rows.slice(first, count), packed.view());
    const auto staged = device.staging(count * layout.words * sizeof(uint32_t));
    device.copy_bytes(staged.data(), packed.view().data(), staged.size());
    copy_in_parallel(staged, reinterpret_cast<std::byte*>(host + first * layout.words));
  }
}

}  // namespace weft
