#include "libgadget/io/host_memory.h"

#include <sys/mman.h>

#include <new>

namespace weft {

HostMemory::~HostMemory() { release(); }

std::span<uint32_t> HostMemory::words(size_t count) {
  if (count > block_.size()) {
    release();
    // Untouched pages cost nothing, and the next snapshot may be a little larger.
    const size_t capacity = count + count / 8;
    void* memory = mmap(nullptr, capacity * sizeof(uint32_t), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    block_ = {static_cast<uint32_t*>(memory), capacity};
#ifdef MADV_HUGEPAGE
    madvise(memory, block_.size_bytes(), MADV_HUGEPAGE);
#endif
  }
  return block_.first(count);
}

void HostMemory::release() noexcept {
  if (!block_.empty()) munmap(block_.data(), block_.size_bytes());
  block_ = {};
}

}  // namespace weft
