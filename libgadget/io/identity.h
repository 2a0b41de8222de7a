#pragma once

#include <optional>

#include "libgadget/comm/context.h"
#include "libgadget/particles/particle_view.h"

// Both are collective.
namespace weft {

// A digest of all live particles, whatever their order, and never 0. A random number would tell
// runs apart too, but then a repeated run would not give the same files.
uint64_t run_identifier(Context& context, const ParticleView& particles);

// The least ID that occurs more than once, on any ranks.
std::optional<uint64_t> find_repeated_id(Context& context, View<const uint64_t> ids);

}  // namespace weft
