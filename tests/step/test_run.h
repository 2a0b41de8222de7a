#pragma once

#include <algorithm>
#include <numbers>
#include <string>

#include "gadget/modules.h"
#include "gadget/run.h"
#include "libgadget/step/integrator.h"
#include "tests/particles/bodies.h"

namespace weft {

inline constexpr Cosmology kEinsteinDeSitter{
    .omega_matter = 1, .hubble_param = 0.7, .radiation_on = false};

struct RunPlan {
  double start = 1;
  double end = 1;
  std::vector<std::string> overrides = {};
  Cosmology cosmology = kEinsteinDeSitter;
};

// A run on bodies that every rank gives alike, with IDs that count from 0. It measures lengths in
// boxes, and scales the masses to the cosmology. Calls are collective.
class TestRun {
 public:
  static constexpr double kBox = 25000;

  template <class MakeModules = decltype(&make_modules)>
  TestRun(Context& context, const std::vector<Body>& bodies, const RunPlan& plan,
          MakeModules make = make_modules)
      : context_(&context),
        params_(Params::from_text(run_parameters(), "", plan.overrides)),
        universe_{kBox,
                  {},
                  {plan.cosmology, {}},
                  bodies.size(),
                  plan.cosmology.omega_matter * Units().critical_density() * std::pow(kBox, 3)},
        particles_(context.device),
        integrator_(setup(), make(setup()), Timeline(plan.start, plan.end, {})) {
    double mass = 0;
    for (const Body& body : bodies) mass += std::isnan(body.mass) ? 1 : body.mass;
    mass_unit_ = universe_.total_mass / mass;
    auto own = own_share(context.comm, bodies);
    for (Body& body : own) {
      body.mass *= static_cast<float>(mass_unit_);
      body.momentum = body.momentum * static_cast<float>(kBox);
    }
    add_bodies(particles_, own);
  }

  // For the masses as they were given, and lengths in boxes.
  double gravity() const { return universe_.units.gravity() * mass_unit_ / std::pow(kBox, 3); }
  double softening_support() const {
    return 2.8 * params_.real("GravitySoftening") * universe_.mean_spacing() / kBox;
  }

  // Returns the sums over the long steps, and the deepest level of any.
  StepReport evolve() {
    StepReport whole;
    for (integrator_.synchronize(Output::none); !integrator_.timeline().finished();
         integrator_.synchronize(Output::none)) {
      const StepReport report = integrator_.advance();
      whole.deepest_level = std::max(whole.deepest_level, report.deepest_level);
      whole.moments += report.moments;
      whole.particle_steps += report.particle_steps;
    }
    return whole;
  }

  // By ID.
  std::vector<Body> bodies() {
    const auto own = read_bodies(particles_);
    auto all = gather_by_id(context_->comm, own, own);
    for (Body& body : all) {
      body.mass /= static_cast<float>(mass_unit_);
      body.momentum = body.momentum * static_cast<float>(1 / kBox);
    }
    return all;
  }

  // By ID, for G = 1.
  struct Field {
    Vec3d force;
    double potential = 0;

    bool operator==(const Field&) const = default;
  };
  std::vector<Field> fields() {
    integrator_.synchronize(Output::forces);
    std::vector<Field> own(particles_.size());
    for (const SnapshotField& field : integrator_.snapshot_fields()) {
      const auto values = context_->device.download(field.column.as<const float>());
      for (size_t i = 0; i < values.size(); ++i) {
        const double value = values[i] / (gravity() * kBox);
        if (field.spec.name == "Acceleration") own[i / 3].force[static_cast<int>(i % 3)] = value;
        if (field.spec.name == "Potential") own[i].potential = value / kBox;
      }
    }
    return gather_by_id(context_->comm, read_bodies(particles_), own);
  }

 private:
  Setup setup() { return {*context_, params_, universe_, particles_}; }

  Context* context_;
  Params params_;
  Universe universe_;
  Particles particles_;
  Integrator integrator_;
  double mass_unit_ = 0;
};

}  // namespace weft
