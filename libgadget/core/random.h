#pragma once

#include <array>
#include <cstdint>

namespace weft {

// Each use of random numbers has its own stream.
enum class RandomPurpose : uint32_t { box_shift };

// Counter-based, so that a draw depends on nothing but its arguments.
std::array<uint32_t, 4> random_words(uint64_t seed, RandomPurpose purpose, uint64_t time);

}  // namespace weft
