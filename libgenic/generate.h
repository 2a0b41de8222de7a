#pragma once

#include "libgadget/comm/context.h"
#include "libgadget/particles/particles.h"
#include "libgenic/settings.h"

namespace weft {

// Collective. Appends this rank's share of each species, in the growing mode.
void generate_particles(Context& context, const IcSettings& settings, Particles& particles);

// The same from any Hermitian modes in place of the white noise.
void generate_particles(Context& context, const IcSettings& settings, Buffer<Complex> noise,
                        Particles& particles);

}  // namespace weft
