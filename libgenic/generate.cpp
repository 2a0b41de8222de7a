#include "libgenic/generate.h"

#include <cmath>
#include <numbers>

#include "libgadget/mesh/slab_fft.h"
#include "libgenic/displacement_kernels.h"
#include "libgenic/lattice_reader.h"

namespace weft {
namespace {

// sqrt(P / L^3) / (2 pi n^2) for each whole n^2, which gives displacements in units of the box.
std::vector<float> displacement_factors(const IcSettings& settings) {
  constexpr double kTwoPi = 2 * std::numbers::pi;
  const double box_mpc = settings.box * settings.units.length_in_mpc();
  const int nyquist = settings.mesh_size / 2;
  const int largest = 3 * nyquist * nyquist;
  std::vector<float> factors(largest + 1);
#pragma omp parallel for
  for (int n2 = 1; n2 <= largest; ++n2) {
    const double power = settings.spectrum(kTwoPi / box_mpc * std::sqrt(n2));
    factors[n2] = static_cast<float>(std::sqrt(power / std::pow(box_mpc, 3)) / (kTwoPi * n2));
  }
  return factors;
}

// Its meshes are gone before the particles take their memory.
Buffer<Vec3f> displacements(Context& context, const IcSettings& settings,
                            const LatticeShare& share) {
  Device& device = context.device;
  SlabFft fft(context, settings.mesh_size);
  const Slabs& slabs = fft.slabs();
  Buffer<Vec3f> result(device, share.count);
  Buffer<float> mesh(device, slabs.floats());
  Buffer<float> scratch(device, fft.scratch_floats());
  const Buffer<Complex> noise = white_noise(device, slabs, settings.realisation);
  const Buffer<float> factors(device, displacement_factors(settings));
  const LatticeReader reader(context, slabs, share);
  for (int axis = 0; axis < 3; ++axis) {
    for_each_row(
        device, slabs,
        ShapeDisplacement{slabs, axis, factors.view(), noise.view(), mesh.view().as<Complex>()});
    fft.inverse(mesh.view(), scratch.view());
    reader.read(mesh.view(), axis, result.view());
  }
  return result;
}

}  // namespace

void generate_particles(Context& context, const IcSettings& settings, Particles& particles) {
  const Phase phase(context.device, "displacements");
  const Background background(settings.cosmology, settings.units);
  const double a = settings.a;
  const double momentum_per_move =
      a * a * background.hubble(a) * background.growth_rate(a) * settings.box;
  for (const Species& species : settings.species) {
    const LatticeShare share(species.lattice,
                             {settings.mesh_size, context.comm.size(), context.comm.rank()});
    const Buffer<Vec3f> moves = displacements(context, settings, share);
    const IndexList rows = particles.append(species.type, share.count);
    context.device.for_each(
        share.count,
        PlaceParticles{particles.view(rows), share, moves.view(),
                       static_cast<float>(momentum_per_move),
                       static_cast<float>(settings.particle_mass(species)), species.first_id});
  }
}

}  // namespace weft
