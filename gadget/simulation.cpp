#include "gadget/simulation.h"

#include <fmt/format.h>

#include <algorithm>

#include "gadget/memory_model.h"
#include "libgadget/cosmology/parameters.h"
#include "libgadget/io/checksum.h"
#include "libgadget/io/header_gaps.h"
#include "libgadget/io/header_names.h"
#include "libgadget/io/snapshot_reader.h"
#include "libgadget/params/mp_gadget.h"
#include "libgadget/physics/neutrinos/settings.h"
#include "libgadget/step/kernels.h"

namespace weft {
namespace {

constexpr const char* kTotalMass = "total_mass";

uint64_t count_of(const SnapshotHeader& header, ParticleType type) {
  return header.counts[static_cast<int>(type)];
}

Universe make_universe(Params& params, const SnapshotHeader& header) {
  refuse_missing_physics(params, count_of(header, ParticleType::gas) > 0);
  if (header.static_time) {
    for (const ParamSpec& spec : cosmology_parameters()) params.mark_without_effect(spec.name);
    const Background unused({.omega_matter = 1, .hubble_param = 1}, header.units);
    return {header.box, header.units, unused, header.spacing_count(), 0, false};
  }
  return {.box = header.box,
          .units = header.units,
          .background = {resolve_cosmology(params, header.cosmology), header.units,
                         std::max(params.real("TimeMax"), header.scale_factor)},
          .initial_dark_matter_count = header.spacing_count(),
          .total_mass = 0};
}

template <class Read>
void blame_file(Read read) {
  try {
    read();
  } catch (const InputError& error) {
    throw UnreadableFile(error.what());
  }
}

}  // namespace

Simulation::Simulation(Context& context, Params& params, const std::string& snapshot)
    : context_(&context),
      params_(&params),
      header_(open(snapshot)),
      universe_(make_universe(params, header_)),
      particles_(context.device),
      tables_{snapshot, header_.tables, {}} {
  require_memory(context, params, header_);
  if (checkpoint_) {
    blame_file([&] { checkpoint_->read_particles(particles_); });
    universe_.total_mass = checkpoint_->state().at(kTotalMass).at(0);
    return;
  }
  blame_file([&] { read_particles(context, snapshot, header_, particles_); });
  weigh_particles(snapshot);
}

SnapshotHeader Simulation::open(const std::string& path) {
  if (is_checkpoint(context_->comm, path)) {
    blame_file([&] { checkpoint_.emplace(*context_, path); });
    PieceHeader stored = checkpoint_->header();
    fill_header_gaps(*params_, stored);
    params_->resolve("BoxSize", stored.snapshot.box);
    for (const auto& [name, member] : kUnitNames) {
      params_->resolve(name, stored.snapshot.units.*member);
    }
    return stored.snapshot;
  }
  snapshot_ = path;
  try {
    return read_header(*context_, path, *params_);
  } catch (const InputError& error) {
    try {
      read_header(*context_, path);
    } catch (const InputError&) {
      throw UnreadableFile(error.what());
    }
    throw;
  }
}

void Simulation::save(const Integrator& integrator, const std::filesystem::path& folder) {
  RestartState state = integrator.save_state();
  // Summed again, in another order, it could differ in the last bit.
  state[kTotalMass] = {universe_.total_mass};
  write_checkpoint(*context_, folder, header_at(integrator.timeline().time()), state, particles_);
}

void Simulation::restore(Integrator& integrator) {
  if (!checkpoint_) return;
  blame_file([&] { checkpoint_->read_new_columns(particles_); });
  // What an earlier release did not save keeps its first value.
  RestartState state = checkpoint_->state();
  state.merge(integrator.save_state());
  integrator.restore_state(state);
}

uint64_t Simulation::fingerprint() {
  Device& device = context_->device;
  const Communicator& comm = context_->comm;
  const ParticleView own = particles_.view();
  // The file's first particle is not always on the root, whose share of a rare type may be empty.
  // A snapshot is in order of type, and a checkpoint is not.
  uint64_t place = UINT64_MAX;
  if (!own.tag.empty()) {
    const uint64_t type = checkpoint_ ? 0 : static_cast<uint64_t>(device.read(own.tag, 0).type);
    place = type * comm.size() + comm.rank();
  }
  const bool holds_first = comm.min(place) == place && !own.tag.empty();
  const auto first = device.download(own.momentum.subview(0, holds_first ? 1 : 0));
  return comm.sum(holds_first ? checksum(std::as_bytes(std::span(first))) : 0);
}

Simulation::Simulation(Context& context, Params& params, const SnapshotHeader& header,
                       Particles particles)
    : context_(&context),
      params_(&params),
      header_(header),
      universe_(make_universe(params, header)),
      particles_(std::move(particles)) {
  weigh_particles("the initial conditions");
}

Setup Simulation::setup() {
  const auto read = [this](const std::string& dataset, ParticleType type, View<float> values) {
    bool found = false;
    if (snapshot_.empty()) return found;
    blame_file([&] { found = read_dataset(*context_, snapshot_, header_, dataset, type, values); });
    return found;
  };
  Setup setup{*context_, *params_, universe_, particles_, read, header_.scale_factor, snapshot_};
  setup.shared.offer(tables_);
  return setup;
}

void Simulation::weigh_particles(const std::string& source) {
  universe_.total_mass = context_->comm.sum(
      context_->device.reduce(particles_.size(), SumMotion{particles_.view()}).mass);
  if (!universe_.expands) return;
  const double omega = universe_.total_mass / universe_.critical_mass() +
                       omega_without_particles(*context_, *params_, universe_, particles_);
  const double expected = universe_.background.cosmology().omega_matter;
  // Young black holes may weigh more than the gas that they were made of.
  const double padding = static_cast<double>(count_of(header_, ParticleType::black_hole)) *
                         std::max(params_->real("SeedBHDynMass"), 0.0) / universe_.critical_mass();
  const double allowed = kAllowedMassMismatch * expected;
  if (!(omega >= expected - allowed && omega <= expected + allowed + padding)) {
    throw InputError(
        fmt::format("{}: the particles' masses make Omega0 {:.6g}, but it is given as {}. {}",
                    source, omega, expected, mass_mismatch_cause(header_at(start()), omega)));
  }
}

SnapshotHeader Simulation::header_at(double time) const {
  SnapshotHeader header{.scale_factor = time,
                        .box = universe_.box,
                        .units = universe_.units,
                        .cosmology = to_stored(universe_.background.cosmology()),
                        .initial_dark_matter_count = universe_.initial_dark_matter_count,
                        .tables = tables_.to_write};
  if (!universe_.expands) header.stop_expansion(time);
  return header;
}

}  // namespace weft
