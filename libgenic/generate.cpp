#include "libgenic/generate.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "libgenic/field_mesh.h"
#include "libgenic/load.h"

namespace weft {
namespace {

constexpr double kTwoPi = 2 * std::numbers::pi;

Pencils pencils_of(const Context& context, const IcSettings& settings) {
  return {settings.mesh_size, context.comm.size(), context.comm.rank()};
}

// Gives the loads their motions. Its meshes are gone before the particles take their memory.
class Perturber {
 public:
  Perturber(Context& context, const IcSettings& settings, Buffer<Complex> noise)
      : device_(&context.device),
        settings_(&settings),
        background_(settings.cosmology, settings.units),
        noise_(std::move(noise)),
        mesh_(context, settings.mesh_size) {}

  void add_first_order(const Transfer& transfer, const std::vector<Load*>& loads) {
    if (loads.empty()) return;
    const int band = settings_->mesh_size / 2;
    const double rate = transfer.velocity ? 0 : background_.growth_rate(settings_->a);
    add({noise_.view(), linear_factors(transfer.density, band).view(), band}, 1, rate, loads);
    if (!transfer.velocity) return;
    add({noise_.view(), linear_factors(transfer.velocity, band).view(), band}, 0, 1, loads);
  }

  // Only waves that the particles resolve take part. A mesh of 3/2 their number or more then keeps
  // the products' aliases out (Orszag 1971).
  void add_second_order(const Transfer& cold, const std::vector<Load*>& loads) {
    const int band = (std::min(finest_cold_side(settings_->species), settings_->mesh_size) - 1) / 2;
    const Buffer<float> source =
        mesh_.second_order_source({noise_.view(), linear_factors(cold.density, band).view(), band});
    const auto [ratio, rate] = background_.second_order_growth(settings_->a);
    const Buffer<float> unweighted = factors([](double) { return 1.0; }, band);
    add({source.view().as<const Complex>(), unweighted.view(), band}, -ratio, -ratio * rate, loads);
  }

 private:
  // A WaveTable of the density contrast at |n| over 2 pi n^2, which gives displacements in
  // units of the box.
  Buffer<float> factors(const std::function<double(double)>& contrast, int band) const {
    const auto factor = [&](double n2) { return contrast(std::sqrt(n2)) / (kTwoPi * n2); };
    return {*device_, WaveTable::tabulate(factor, 3 * band * band)};
  }

  Buffer<float> linear_factors(const FunctionOfK& transfer, int band) const {
    const double box_mpc = settings_->box * settings_->units.length_in_mpc();
    const auto contrast = [&](double n) {
      const double k = kTwoPi / box_mpc * n;
      return transfer(k) * std::sqrt(settings_->spectrum(k) / (box_mpc * box_mpc * box_mpc));
    };
    return factors(contrast, band);
  }

  void add(const FieldModes& field, double displacement, double rate,
           const std::vector<Load*>& loads) {
    for (int axis = 0; axis < 3; ++axis) {
      const MeshView mesh = mesh_.gradient(field, axis);
      for (Load* load : loads) {
        load->add(mesh, {axis, static_cast<float>(displacement), static_cast<float>(rate)});
      }
    }
  }

  Device* device_;
  const IcSettings* settings_;
  Background background_;
  Buffer<Complex> noise_;
  FieldMesh mesh_;
};

void perturb(Context& context, const IcSettings& settings, Buffer<Complex> noise,
             std::vector<Load>& loads) {
  const auto loads_where = [&](auto is_chosen) {
    std::vector<Load*> chosen;
    for (Load& load : loads) {
      if (is_chosen(load.species())) chosen.push_back(&load);
    }
    return chosen;
  };
  Perturber perturber(context, settings, std::move(noise));
  for (const auto& entry : settings.transfers) {
    perturber.add_first_order(entry.second, loads_where([&](const Species& species) {
                                return species.component == entry.first;
                              }));
  }
  if (settings.second_order_source) {
    perturber.add_second_order(settings.transfers.at(*settings.second_order_source),
                               loads_where(std::mem_fn(&Species::is_cold)));
  }
}

}  // namespace

void generate_particles(Context& context, const IcSettings& settings, Particles& particles) {
  generate_particles(
      context, settings,
      white_noise(context.device, pencils_of(context, settings), settings.realisation), particles);
}

void generate_particles(Context& context, const IcSettings& settings, Buffer<Complex> noise,
                        Particles& particles) {
  const Phase phase(context.device, "displacements");
  std::vector<Load> loads;
  loads.reserve(settings.species.size());
  for (const Species& species : settings.species) {
    loads.emplace_back(context, species, pencils_of(context, settings));
  }
  perturb(context, settings, std::move(noise), loads);
  const double a = settings.a;
  const double momentum_per_rate =
      a * a * Background(settings.cosmology, settings.units).hubble(a) * settings.box;
  for (Load& load : loads) {
    load.place(particles, settings.particle_mass(load.species()), momentum_per_rate);
  }
}

}  // namespace weft
