#pragma once

#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/device/buffer.h"
#include "libgadget/mesh/projection_kernels.h"

namespace weft {

// Smoothing lengths for particles that have none, from the density around them. Collective.
Buffer<float> estimate_smoothing(Context& context, const ParticleView& particles, int mesh_size);

// Replaces each smoothing length by the stored one, in units of which the box has `box`, where
// that is positive.
void adopt_smoothing(Device& device, View<const float> stored, double box, View<float> smoothing);

// Mass times temperature. Without electron abundances the gas is taken as fully ionised.
Buffer<float> weigh_temperatures(Device& device, View<const float> mass, View<const float> energy,
                                 View<const float> electrons, double velocity_cm_s);

// The weight in each pixel, row by row, on all ranks. A particle is as wide as a cubic spline that
// ends at its smoothing length, and no weight is lost however narrow it is. Collective.
std::vector<double> project(Context& context, const Frame& frame, View<const Position> position,
                            View<const float> smoothing, View<const float> weight);

}  // namespace weft
