#pragma once

#include <string>

#include "gadget/modules.h"
#include "gadget/run.h"
#include "libgadget/physics/sph/gas.h"
#include "libgadget/step/integrator.h"
#include "tests/particles/bodies.h"

namespace weft {

struct Parcel {
  Body body;
  float energy = 1;
  float radius = 0;
};

struct GasPlan {
  std::vector<std::string> overrides = {};
  double start = 0;
  double end = 1;
  std::optional<Cosmology> cosmology = {};  // or else nothing expands
  double box = 1;
  std::vector<Body> dark_matter = {};  // whose IDs follow the gas's
};

struct GasState {
  Body body;
  float energy = 0;
  float density = 0;
  float radius = 0;
  float entropy = 0;
  float viscosity = 0;
  GasRates rates = {};
};

// Unit mass at rest, with IDs that count from 0.
inline std::vector<Parcel> gas_lattice(int side, float energy) {
  const int count = side * side * side;
  std::vector<Parcel> gas;
  for (int i = 0; i < count; ++i) {
    const Vec3d site = vec_cast<double>(Vec3<int>{i / side / side, i / side % side, i % side});
    gas.push_back({{.position = to_position(site + Vec3d{0.5, 0.5, 0.5}, side),
                    .mass = 1.0F / static_cast<float>(count),
                    .id = gas.size()},
                   energy});
  }
  return gas;
}

// A run on gas that every rank gives alike, without gravity unless the plan asks for it. Calls are
// collective.
class GasRun {
 public:
  GasRun(Context& context, const std::vector<Parcel>& gas, const GasPlan& plan)
      : context_(&context),
        params_(Params::from_text(run_parameters(), "GravityOn = 0", plan.overrides)),
        universe_{plan.box,
                  {},
                  {plan.cosmology.value_or(Cosmology{.omega_matter = 1, .hubble_param = 1}), {}},
                  gas.size(),
                  1,
                  plan.cosmology.has_value()},
        particles_(context.device),
        integrator_(start(gas, plan)) {
    integrator_.synchronize(Output::snapshot);
  }

  const Universe& universe() const { return universe_; }

  // Returns the number of moments at which any step ended.
  uint64_t evolve() {
    uint64_t moments = 0;
    while (!integrator_.timeline().finished()) {
      moments += integrator_.advance().moments;
      integrator_.synchronize(Output::snapshot);
    }
    return moments;
  }

  // By ID.
  std::vector<GasState> gas() {
    Device& device = context_->device;
    Table& table = particles_.slots(ParticleType::gas);
    std::vector<GasState> own(table.size());
    const auto read = [&]<class T>(const std::vector<T>& values, T GasState::*member) {
      for (size_t i = 0; i < own.size(); ++i) own[i].*member = values[i];
    };
    const auto read_column = [&]<class T>(const char* name, T GasState::*member) {
      read(device.download(table[table.find_column<T>(name).value()]), member);
    };
    read_column("entropy", &GasState::entropy);
    read_column("viscosity", &GasState::viscosity);
    read_column("rates", &GasState::rates);
    for (const SnapshotField& field : integrator_.snapshot_fields()) {
      const auto values = device.download(field.column.as<const float>());
      if (field.spec.name == "InternalEnergy") read(values, &GasState::energy);
      if (field.spec.name == "Density") read(values, &GasState::density);
      if (field.spec.name == "SmoothingLength") read(values, &GasState::radius);
    }
    const auto rows = read_bodies(particles_);
    const auto tags = device.download(particles_.view().tag);
    const auto slots = device.download(particles_.view().slot);
    std::vector<Body> owners(own.size());
    for (size_t row = 0; row < rows.size(); ++row) {
      if (tags[row].type != ParticleType::gas) continue;
      owners[slots[row]] = own[slots[row]].body = rows[row];
    }
    return gather_by_id(context_->comm, owners, own);
  }

 private:
  Integrator start(const std::vector<Parcel>& gas, const GasPlan& plan) {
    const Communicator& comm = context_->comm;
    std::vector<Body> bodies;
    std::map<std::string, std::vector<float>> datasets;
    for (size_t i = comm.rank(); i < gas.size(); i += comm.size()) {
      bodies.push_back(gas[i].body);
      datasets["InternalEnergy"].push_back(gas[i].energy);
      datasets["SmoothingLength"].push_back(gas[i].radius);
    }
    add_bodies(particles_, own_share(comm, plan.dark_matter));
    add_bodies(particles_, bodies, ParticleType::gas);
    const auto read = [&](const std::string& name, ParticleType /*type*/, View<float> values) {
      upload(context_->device, values, datasets[name]);
      return name == "InternalEnergy" || name == "SmoothingLength";
    };
    const Setup setup{*context_,  params_, universe_,
                      particles_, read,    plan.cosmology ? plan.start : 1};
    return {setup, make_modules(setup), Timeline(plan.start, plan.end, {})};
  }

  Context* context_;
  Params params_;
  Universe universe_;
  Particles particles_;
  Integrator integrator_;
};

}  // namespace weft
