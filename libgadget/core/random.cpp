#include "libgadget/core/random.h"

#include <Random123/philox.h>

namespace weft {

std::array<uint32_t, 4> random_words(uint64_t seed, RandomPurpose purpose, uint64_t time) {
  const auto low = [](uint64_t value) { return static_cast<uint32_t>(value); };
  const auto words =
      r123::Philox4x32()({{low(time), low(time >> 32), static_cast<uint32_t>(purpose), 0}},
                         {{low(seed), low(seed >> 32)}});
  return {words[0], words[1], words[2], words[3]};
}

}  // namespace weft
