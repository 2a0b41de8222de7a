#pragma once

#include "libgadget/core/search.h"
#include "libgadget/particles/particle_view.h"

namespace weft::fof {

struct FlagTypes {
  View<const Tag> tags;
  uint32_t types;
  View<uint8_t> flags;

  WEFT_HD void operator()(size_t i) const {
    const Tag tag = tags[i];
    flags[i] = tag.removed ? 0 : types >> static_cast<int>(tag.type) & 1;
  }
};

struct FlagRunStarts {
  View<const uint64_t> keys;
  View<uint8_t> flags;

  WEFT_HD void operator()(size_t i) const { flags[i] = i == 0 || keys[i] != keys[i - 1] ? 1 : 0; }
};

// A stretch of one segment's elements.
struct Chunk {
  uint32_t index;
  uint32_t segment;
  uint32_t begin;
  uint32_t end;
};

template <class Kernel>
struct OverChunks {
  Kernel kernel;
  View<const Chunk> chunks;
  View<typename Kernel::Value> values;

  WEFT_HD void operator()(size_t i) const { values[i] = kernel(chunks[i]); }
};

template <class Kernel>
struct OverElements {
  Kernel kernel;
  View<const uint32_t> heads;

  WEFT_HD void operator()(size_t i) const {
    const auto next =
        partition_point<uint32_t>(1, heads.size(), [&](uint32_t s) { return heads[s] <= i; });
    kernel(next - 1, static_cast<uint32_t>(i));
  }
};

}  // namespace weft::fof
