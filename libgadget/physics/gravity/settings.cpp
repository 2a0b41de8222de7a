#include "libgadget/physics/gravity/settings.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "libgadget/physics/gravity/force_law.h"

namespace weft {
namespace {

// A lattice two cells apart has all its power at the mesh's Nyquist frequency, where the mesh can
// carry no force. This reach puts the fourth zero of the screen's transform there.
constexpr double kReachInCells = 18.3013 / std::numbers::pi;
// The tree needs a reach of a quarter of the box at most.
constexpr int kSmallestMesh = 24;
constexpr int kLargestMesh = 32768;

bool is_fast_fft_size(int size) {
  for (const int prime : {2, 3, 5, 7}) {
    while (size % prime == 0) size /= prime;
  }
  return size == 1;
}

int choose_mesh_size(Params& params, const Universe& universe) {
  if (!params.given("Nmesh")) {
    params.resolve("Nmesh", automatic_mesh_size(universe.initial_dark_matter_count));
  }
  const auto size = static_cast<int>(params.integer("Nmesh"));
  if (size % 2 != 0) params.refuse("Nmesh", "must be even");
  return size;
}

}  // namespace

int automatic_mesh_size(uint64_t count) {
  const auto side = static_cast<uint64_t>(std::llround(std::cbrt(count)));
  const bool is_lattice = side * side * side == count;
  const int step = is_lattice ? 2 * static_cast<int>(side) : 2;
  int size = 2 * static_cast<int>(side);
  while (size < kSmallestMesh || (!is_lattice && !is_fast_fft_size(size))) size += step;
  return size;
}

ParamTable gravity_parameters() {
  static constexpr ParamSpec kTable[] = {
      {"GravityOn", ParamType::flag, "1", "",
       "Particles attract each other; tests of the gas alone switch this off."},
      {"GravitySoftening", ParamType::real, "0.03333333333333333", "mean spacings",
       "Comoving Plummer-equivalent softening of all particles.", ParamRange::between(1e-6, 100)},
      {"Nmesh", ParamType::integer, kAutomatic, "cells",
       "Side of the long-range mesh, even; automatically two cells to a particle spacing.",
       ParamRange::between(kSmallestMesh, kLargestMesh)},
      {"ErrTolForceAcc", ParamType::real, "0.002", "",
       "A tree node is opened if its estimated error exceeds this share of the particle's force.",
       ParamRange::above_up_to(0, 1)},
      {"ErrTolIntAccuracy", ParamType::real, "0.02", "",
       "eta in dt = sqrt(2 eta softening / short-range acceleration).",
       ParamRange::above_up_to(0, 1)},
      {"MaxRMSDisplacementFac", ParamType::real, "0.2", "mesh cells",
       "How far particles may move, in the root mean square, in one long step.", kPositive},
      changeable(
          {"OutputPotential", ParamType::flag, "1", "", "Write the potential to snapshots."}),
  };
  return kTable;
}

GravitySettings::GravitySettings(const Setup& setup)
    : box(setup.universe.box),
      gravity(setup.universe.units.gravity()),
      mean_density(setup.universe.total_mass / (box * box * box)),
      spacing(setup.universe.mean_spacing()),
      plummer_softening(setup.params.real("GravitySoftening") * spacing),
      softening_support(Spline::kSupportPerPlummer * plummer_softening),
      mesh_size(choose_mesh_size(setup.params, setup.universe)),
      // The mesh knows nothing of softening, so that must end within the reach.
      reach(std::max(kReachInCells * cell(), softening_support)),
      force_tolerance(setup.params.real("ErrTolForceAcc")),
      step_accuracy(setup.params.real("ErrTolIntAccuracy")),
      rms_displacement(setup.params.real("MaxRMSDisplacementFac")),
      writes_potential(setup.params.flag("OutputPotential")) {
  if (softening_support > box / 4) {
    setup.params.refuse("GravitySoftening", "spreads a particle over more than half the box");
  }
}

}  // namespace weft
