#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft {

// A large, uninitialised block that is kept between uses, since touching fresh pages costs more
// than copying into them.
class HostMemory {
 public:
  HostMemory() = default;
  ~HostMemory();
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;

  // Lasts until the next call.
  std::span<uint32_t> words(size_t count);

 private:
  void release() noexcept;

  std::span<uint32_t> block_;
};

}  // namespace weft
