#pragma once

#include <numeric>
#include <vector>

#include "libgadget/device/sort.h"
#include "libgadget/physics/fof/list_kernels.h"

namespace weft::fof {

// The rising indices below `count` that a kernel marks in its member `flags`.
template <class Kernel>
Buffer<uint32_t> select_flagged(Device& device, size_t count, Kernel kernel) {
  Buffer<uint8_t> flags(device, count);
  kernel.flags = flags.view();
  device.for_each(count, kernel);
  Buffer<uint32_t> chosen = select_at_least(device, flags.view(), 1);
  if (chosen.size() == count) return chosen;
  // Gives back the room of those that were not chosen.
  return gather(device, chosen.view(), IndexList::run(0, chosen.size()));
}

// The live particles of the types that have their bit set.
inline Buffer<uint32_t> rows_of_types(Device& device, const ParticleView& particles,
                                      uint32_t types) {
  return select_flagged(device, particles.tag.size(), FlagTypes{particles.tag, types, {}});
}

inline Buffer<uint32_t> run_starts(Device& device, View<const uint64_t> sorted_keys) {
  return select_flagged(device, sorted_keys.size(), FlagRunStarts{sorted_keys, {}});
}

// Consecutive runs of elements, such as the members of each group. Their lengths differ a
// millionfold, so threads take chunks of them; sums then do not depend on threads or ranks.
class Segments {
 public:
  // Segment s holds the elements [heads[s], heads[s + 1]).
  Segments(Device& device, const std::vector<uint32_t>& heads)
      : device_(&device), element_count_(heads.back()), heads_(device, heads) {
    constexpr uint32_t kChunkLength = 256;
    for (uint32_t segment = 0; segment < size(); ++segment) {
      for (uint32_t begin = heads[segment], end = 0; begin < heads[segment + 1]; begin = end) {
        end = begin + std::min(kChunkLength, heads[segment + 1] - begin);
        chunks_.push_back({static_cast<uint32_t>(chunks_.size()), segment, begin, end});
      }
    }
    device_chunks_ = Buffer<Chunk>(device, chunks_);
  }

  size_t size() const { return heads_.size() - 1; }
  size_t element_count() const { return element_count_; }
  View<const uint32_t> heads() const { return heads_.view(); }
  const std::vector<Chunk>& chunks() const { return chunks_; }

  // Calls kernel(segment, element).
  template <class Kernel>
  void for_each(const Kernel& kernel) const {
    device_->for_each(element_count_, OverElements<Kernel>{kernel, heads()});
  }

  template <class Kernel>
  std::vector<typename Kernel::Value> of_each_chunk(const Kernel& kernel) const {
    Buffer<typename Kernel::Value> values(*device_, chunks_.size());
    device_->for_each(values.size(),
                      OverChunks<Kernel>{kernel, device_chunks_.view(), values.view()});
    return device_->download(values.view());
  }

  // Each segment's first kernel(chunk), with the later ones appended in order.
  template <class Kernel>
  std::vector<typename Kernel::Value> fold(const Kernel& kernel) const {
    const auto parts = of_each_chunk(kernel);
    std::vector<typename Kernel::Value> totals(size());
    for (const Chunk& chunk : chunks_) {
      if (is_first(chunk)) {
        totals[chunk.segment] = parts[chunk.index];
      } else {
        totals[chunk.segment].append(parts[chunk.index]);
      }
    }
    return totals;
  }

  bool is_first(const Chunk& chunk) const {
    return chunk.index == 0 || chunks_[chunk.index - 1].segment != chunk.segment;
  }

 private:
  Device* device_;
  size_t element_count_;
  Buffer<uint32_t> heads_;
  std::vector<Chunk> chunks_;
  Buffer<Chunk> device_chunks_;
};

}  // namespace weft::fof
