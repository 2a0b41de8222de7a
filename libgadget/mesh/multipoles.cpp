#include "libgadget/mesh/multipoles.h"

#include <cmath>
#include <numbers>

#include "libgadget/mesh/bin_sets.h"
#include "libgadget/mesh/multipole_kernels.h"

namespace weft {
namespace {

std::vector<AxisCorrection> axis_corrections(const Slabs& slabs) {
  std::vector<AxisCorrection> corrections;
  for (int index = 0; index < slabs.size; ++index) {
    const double angle = std::numbers::pi * slabs.wave_number(index) / slabs.size;
    corrections.push_back(
        {{static_cast<float>(std::cos(angle)), static_cast<float>(-std::sin(angle))},
         static_cast<float>(index == 0 ? 1 : std::pow(angle / std::sin(angle), 3))});
  }
  return corrections;
}

}  // namespace

void shift_along_sight(Device& device, const ParticleView& particles, int axis,
                       double boxes_per_momentum) {
  device.for_each(particles.position.size(),
                  ShiftAlongSight{particles.position, particles.momentum, axis,
                                  boxes_per_momentum * kQuantaPerBox});
}

MassMesh corrected_modes(Context& context, MeshFft& fft, const ParticleView& particles,
                         double total_mass, bool interlaced) {
  const Slabs& slabs = fft.slabs();
  // The first mesh has a node at the origin, as those of other codes do.
  const auto half_cell = static_cast<uint32_t>(kQuantaPerBox / 2 / slabs.size);
  MassMesh mesh(context, fft, particles, {half_cell, half_cell, half_cell}, total_mass);
  std::optional<MassMesh> other;
  if (interlaced) other.emplace(context, fft, particles, Position{}, total_mass);

  const Phase phase(context.device, "spectra");
  const Buffer<AxisCorrection> axis(context.device, axis_corrections(slabs));
  for_each_row(context.device, slabs,
               CorrectModes{fft.pencils(), axis.view(), other ? other->modes() : View<Complex>(),
                            mesh.modes()});
  return mesh;
}

std::vector<Shell> measure_multipoles(Context& context, const Pencils& pencils,
                                      View<const Complex> first, View<const Complex> second,
                                      double noise, int sight) {
  constexpr size_t kSums = sizeof(ShellSums) / sizeof(double);
  Device& device = context.device;
  const Phase phase(device, "spectra");
  const size_t shell_count = pencils.slabs.size / 2;
  const int sets = count_bin_sets(shell_count, SumRings::kMostSets);
  Buffer<ShellSums> rings(device, sets * shell_count);
  device.for_each(rings.size(), SumRings{pencils, first, second, noise, sight, sets, rings.view()});

  std::vector<double> sums(kSums * shell_count);
  const std::vector<double> by_ring = device.download(rings.view().as<double>());
  for (size_t i = 0; i < by_ring.size(); ++i) sums[i % sums.size()] += by_ring[i];
  sums = context.comm.sum(sums);

  std::vector<Shell> shells;
  for (size_t shell = 1; shell < shell_count; ++shell) {
    const double* own = &sums[kSums * shell];
    const double modes = own[0];
    shells.push_back({static_cast<uint64_t>(modes),
                      own[1] / modes,
                      {own[2] / modes, 5 * own[3] / modes, 9 * own[4] / modes}});
  }
  return shells;
}

}  // namespace weft
