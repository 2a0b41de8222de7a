#include "gadget/bench.h"

#include <algorithm>

#include "gadget/bench_report.h"
#include "gadget/modules.h"
#include "gadget/output_files.h"
#include "gadget/simulation.h"
#include "gadget/timing.h"
#include "libgadget/io/text_file.h"
#include "libgadget/physics/gravity/pair_rate.h"
#include "libgadget/step/kernels.h"
#include "libgenic/generate.h"

namespace weft {
namespace {

// Once armed, puts the particles around rank 0's densest place on short steps, and no others.
class FewOnShortSteps final : public Module {
 public:
  explicit FewOnShortSteps(Context& context) : context_(&context) {}

  void request_levels(const Step& step) override {
    constexpr size_t kFew = 1000;
    constexpr uint8_t kLevel = 10;
    if (!armed) return;
    Device& device = context_->device;
    RelabelLevels relabel{step.particles, {}};
    if (step.is_full()) {
      const auto work = device.download(step.work);
      const size_t count = context_->comm.is_root() ? std::min(kFew, work.size()) : 0;
      const size_t busiest = std::max_element(work.begin(), work.end()) - work.begin();
      device.for_each(work.size(), relabel);
      relabel.particles.active = IndexList::run(
          std::min(busiest - std::min(busiest, count / 2), work.size() - count), count);
    }
    relabel.new_level.fill(kLevel);
    device.for_each(relabel.particles.active.size(), relabel);
    active = step.bins.front().global_count;
  }

  bool armed = false;
  uint64_t active = 0;

 private:
  Context* context_;
};

Simulation built_in_box(Context& context, Params& params, int grid) {
  if (grid == 0) grid = context.comm.min(context.device.is_gpu() ? 1.0 : 0.0) > 0 ? 128 : 32;
  Params genic = Params::from_text(
      genic_parameters(),
      "Omega0 0.288\nOmegaLambda 0.712\nOmegaBaryon 0.0472\nHubbleParam 0.7\nProduceGas 0\n"
      "Redshift 99\nSeed 4242\nWhichSpectrum 1\nSigma8 0.81\nDifferentTransferFunctions 0\n",
      {fmt::format("Ngrid={}", grid), fmt::format("BoxSize={}", 1000.0 * grid)}, "--grid");
  const IcSettings settings = read_ic_settings(genic, context.comm.size());
  Particles particles(context.device);
  generate_particles(context, settings, particles);
  SnapshotHeader header{.scale_factor = settings.a,
                        .box = settings.box,
                        .units = settings.units,
                        .cosmology = to_stored(settings.cosmology)};
  header.counts[static_cast<int>(ParticleType::dark_matter)] =
      context.comm.sum<uint64_t>(particles.size());
  return {context, params, header, std::move(particles)};
}

// Counting the bytes read and those written.
double measure_bandwidth(Context& context) {
  Buffer<std::byte> from(context.device, size_t{1} << 28);
  Buffer<std::byte> to(context.device, from.size());
  context.device.zero(from.view());
  double seconds = 1e9;
  for (int repeat = 0; repeat < 5; ++repeat) {
    seconds = std::min(
        seconds, time_on_all_ranks(context, [&] { context.device.copy(to.view(), from.view()); }));
  }
  return 2.0 * static_cast<double>(from.size()) * context.comm.size() / seconds;
}

void time_full_force(Context& context, Integrator& integrator, BenchResult& result) {
  constexpr int kRepeats = 5;
  const auto before = mean_phase_seconds(context);
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    result.force_seconds +=
        time_on_all_ranks(context, [&] { integrator.find_all_forces(Output::none); }) / kRepeats;
  }
  for (const auto& [name, seconds] : mean_phase_seconds(context)) {
    const double spent = seconds - (before.contains(name) ? before.at(name) : 0);
    if (spent > 0) result.stage_seconds[name] = spent / kRepeats;
  }
  result.interactions = static_cast<double>(context.comm.sum(integrator.count_interactions()));
}

void time_short_step(Context& context, Integrator& integrator, BenchResult& result) {
  constexpr int kRepeats = 200;
  integrator.begin_long_step();
  int steps = 0;
  result.short_step_seconds = time_on_all_ranks(context, [&] {
    for (; steps < kRepeats && integrator.drift_to_next_moment(); ++steps)
      integrator.take_short_step();
  });
  result.short_step_seconds /= steps;
}

}  // namespace

void bench_command(Context& context, Params& params, const BenchOptions& options) {
  const bool built_in = options.snapshot.empty();
  Simulation simulation = built_in ? built_in_box(context, params, options.grid)
                                   : Simulation(context, params, options.snapshot);
  const double a = built_in ? 1 : simulation.start();
  Modules modules = make_modules(simulation.setup());
  auto& few = static_cast<FewOnShortSteps&>(
      *modules.emplace_back(std::make_unique<FewOnShortSteps>(context)));
  Integrator integrator(simulation.setup(), std::move(modules),
                        Timeline(simulation.start(), 1.1 * a, {a}));
  if (!options.json.empty()) prepare_result_file(context, options.json);

  const double seconds = time_on_all_ranks(context, [&] {
    for (integrator.synchronize(Output::none); !integrator.timeline().at_output();) {
      integrator.advance();
      integrator.synchronize(Output::none);
    }
  });
  if (built_in) context.log("Evolved the built-in box from z = 99 to 0 in {:.2f} s", seconds);

  BenchResult result{
      .device = context.device.name(),
      .ranks = context.comm.size(),
      .particles = static_cast<double>(simulation.particle_count()),
      .mesh_cells = params.flag("GravityOn") ? std::pow(params.integer("Nmesh"), 3) : 0,
      .scale_factor = a};
  time_full_force(context, integrator, result);
  few.armed = true;
  time_short_step(context, integrator, result);
  result.short_step_particles = static_cast<double>(few.active);
  result.peak_bytes = static_cast<double>(context.comm.sum<uint64_t>(context.device.peak_bytes()));
  result.bytes_per_second = measure_bandwidth(context);
  result.pairs_per_second = context.comm.sum(measure_pair_rate(context.device));

  context.log("{}", bench_table(result));
  if (context.comm.is_root() && !options.json.empty())
    replace_text_file(options.json, bench_json(result));
}

}  // namespace weft
