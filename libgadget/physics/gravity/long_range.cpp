#include "libgadget/physics/gravity/long_range.h"

#include <algorithm>
#include <numbers>

#include "libgadget/mesh/mass_mesh.h"

namespace weft {
namespace {

using std::numbers::pi;

InfluenceLayout influence_layout(const Pencils& pencils) {
  const Slabs& slabs = pencils.slabs;
  int lowest = slabs.size;
  int highest = 0;
  for (int y = slabs.first(); y < slabs.first() + slabs.count(); ++y) {
    lowest = std::min(lowest, std::abs(slabs.wave_number(y)));
    highest = std::max(highest, std::abs(slabs.wave_number(y)));
  }
  return {pencils, lowest, std::max(highest - lowest + 1, 0)};
}

AxisFactors axis_factors(int wave_number, int size) {
  const double k = 2 * pi * wave_number / size;
  const auto cloud_power = [](double q) {
    return q == 0 ? 1 : std::pow(std::sin(q / 2) / (q / 2), 6);
  };
  const double difference = 2 * wave_number == size ? 0 : (8 * std::sin(k) - std::sin(2 * k)) / 6;
  return {{k, k - 2 * pi},
          {cloud_power(k), cloud_power(k - 2 * pi)},
          aliased_cloud_power(k),
          difference};
}

}  // namespace

LongRange::LongRange(Context& context, const GravitySettings& settings, const Universe& universe)
    : context_(&context),
      settings_(settings),
      universe_(&universe),
      fft_(context, settings.mesh_size),
      layout_(influence_layout(fft_.pencils())),
      influence_(context.device, layout_.size()) {
  tabulate_influence();
}

// The mesh holds minus the potential over the cell size, so that its differences are accelerations.
double LongRange::potential_unit() const {
  return 4 * pi * settings_.gravity * settings_.mean_density * settings_.cell();
}

void LongRange::tabulate_influence() {
  std::vector<AxisFactors> axes(fft_.slabs().row_modes());
  for (int n = 0; n < std::ssize(axes); ++n) axes[n] = axis_factors(n, settings_.mesh_size);
  const Buffer<AxisFactors> on_device(context_->device, axes);
  context_->device.for_each(
      influence_.size(),
      TabulateInfluence{layout_, on_device.view(), settings_.reach / settings_.cell(),
                        potential_unit(), influence_.view()});
}

void LongRange::apply_influence(View<Complex> modes, View<float> companion_ratios) {
  Device& device = context_->device;
  if (companion_ratios.empty()) {
    for_each_row(device, fft_.slabs(),
                 ApplyInfluence<false>{layout_, influence_.view(), {}, modes});
    return;
  }
  const double fundamental = 2 * pi / settings_.mesh_size;
  device.for_each(companion_ratios.size(),
                  RatiosToInfluence{static_cast<float>(fundamental * fundamental),
                                    static_cast<float>(potential_unit()), companion_ratios});
  for_each_row(device, fft_.slabs(),
               ApplyInfluence<true>{layout_, influence_.view(), companion_ratios, modes});
}

LongRange::Result LongRange::solve(const Step& step, bool with_potential) {
  Device& device = context_->device;
  MeshCompanion* const companion = shared_.companion;
  if (companion != nullptr) companion->before_deposit(step);
  MassMesh mesh(*context_, fft_, step.particles,
                step.domain.mesh_shift(step.shift, settings_.mesh_size), universe_->total_mass);
  const Phase phase(device, "mesh FFT");
  Buffer<float> ratios;
  if (companion != nullptr) ratios = companion->respond(step, mesh.modes());
  Result result;
  if (step.output == Output::snapshot) {
    result.spectrum = measure_spectrum(*context_, fft_.pencils(), mesh.modes(),
                                       settings_.box * universe_->units.length_in_mpc());
    if (companion != nullptr) companion->complete_spectrum(result.spectrum);
  }
  apply_influence(mesh.modes(), ratios.view());
  mesh.transform_back();
  result.acceleration = mesh.gradients_at_particles();
  if (!with_potential) return result;

  result.potential = mesh.values_at_particles();
  const double own_depth = settings_.gravity * Spline::kCentralDepth / settings_.softening_support;
  const double mean_pair_depth = settings_.gravity * settings_.mean_density * 2 * pi / 3 *
                                 kScreenMeanSquare * settings_.reach * settings_.reach;
  device.for_each(result.potential.size(),
                  CompletePotential{step.particles.mass, static_cast<float>(-settings_.cell()),
                                    static_cast<float>(own_depth),
                                    static_cast<float>(mean_pair_depth), result.potential.view()});
  return result;
}

}  // namespace weft
