#pragma once

#include <array>

#include "libgadget/domain/domain.h"
#include "libgadget/physics/fof/members.h"
#include "libgadget/physics/fof/profile_kernels.h"

// What follows from the mass within each radius of a group's centre. Lengths are in quanta.
namespace weft::fof {

std::vector<FindCircularPeak::Value> find_circular_peaks(Device& device, const Members& members,
                                                         const std::vector<Position>& centres);

// Values of mass / radius^3.
using Thresholds = std::array<double, kThresholdCount>;

// For each centre, the masses of all ranks' particles within the radii at which the thresholds are
// first reached. The guessed masses only set where the search begins. Collective.
std::vector<FindCrossings::Value> find_sphere_masses(Context& context, const Domain& domain,
                                                     const ParticleView& particles,
                                                     const Thresholds& thresholds,
                                                     const std::vector<Position>& centres,
                                                     const std::vector<double>& guessed_masses);

}  // namespace weft::fof
