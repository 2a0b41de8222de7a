#include "gadget/fof.h"

#include <algorithm>

#include "gadget/analysis.h"
#include "gadget/output_files.h"
#include "gadget/timing.h"
#include "libgadget/cosmology/parameters.h"
#include "libgadget/io/conversions.h"
#include "libgadget/io/kernels.h"
#include "libgadget/io/snapshot_input.h"
#include "libgadget/io/snapshot_reader.h"
#include "libgadget/io/snapshot_writer.h"
#include "libgadget/io/together.h"
#include "libgadget/physics/fof/finder.h"
#include "libgadget/physics/fof/labels.h"

namespace weft {
namespace {

Universe universe_of(Params& params, const SnapshotHeader& header) {
  return {.box = header.box,
          .units = header.units,
          .background = {resolve_cosmology(params, header.cosmology), header.units,
                         header.scale_factor},
          .initial_dark_matter_count = header.spacing_count(),
          .total_mass = 0};
}

// False unless all types have one. Some codes write zeros in place of none.
bool read_potential(Context& context, const std::string& snapshot, const SnapshotHeader& header,
                    Particles& particles, View<float> potential) {
  const TypeCounts own = particles.count_types();
  for (size_t type = 0, first = 0; type < kTypeCount; first += own[type++]) {
    if (header.counts[type] > 0 &&
        !read_dataset(context, snapshot, header, "Potential", static_cast<ParticleType>(type),
                      potential.subview(first, own[type]))) {
      return false;
    }
  }
  const auto range =
      context.device.reduce(potential.size(), FindMassRange{potential, particles.view().active});
  return context.comm.min(double{range.least}) < context.comm.max(double{range.most});
}

// Those of a snapshot's datasets that describe galaxies, in slot columns that follow the particles.
class GalaxyInput {
 public:
  GalaxyInput(Context& context, const std::string& snapshot, Particles& particles) {
    SnapshotInput input(context, snapshot);
    for (const fof::GalaxyDataset& dataset : fof::kGalaxyDatasets) {
      const int type = static_cast<int>(dataset.type);
      const auto stored = input.describe(type, dataset.name);
      // Some codes store a row of elements as Metallicity.
      if (!stored || stored->components != 1) continue;
      Table& slots = particles.slots(dataset.type);
      const auto column = slots.add_column<float>(dataset.name);
      input.load(type, dataset.name, plain_conversion<float>(1), slots[column].as<std::byte>());
      found_.emplace_back(dataset, column);
    }
  }

  std::optional<fof::GalaxyColumns> columns(Particles& particles) const {
    if (found_.empty()) return std::nullopt;
    fof::GalaxyColumns columns;
    for (const auto& [dataset, column] : found_) {
      columns.*dataset.column = particles.slots(dataset.type)[column];
    }
    return columns;
  }

 private:
  std::vector<std::pair<fof::GalaxyDataset, Column<float>>> found_;
};

void time_labels(const fof::Scene& scene, const fof::Settings& settings) {
  Context& context = scene.context;
  std::array<double, 9> seconds{};
  for (double& taken : seconds) {
    taken = time_on_all_ranks(context, [&] {
      fof::label_particles(context, scene.domain, scene.columns.particles, settings);
    });
  }
  std::ranges::sort(seconds);
  context.log("Group labels: {:.2f} ms, the median of {} from {:.2f} to {:.2f}",
              1e3 * seconds[seconds.size() / 2], seconds.size(), 1e3 * seconds.front(),
              1e3 * seconds.back());
}

std::vector<std::string> with_sorted(std::vector<std::string> outputs, const FofOptions& options) {
  if (!options.sorted.empty()) outputs.push_back(options.sorted);
  return outputs;
}

}  // namespace

std::vector<ParamTable> fof_command_parameters() { return analysis_parameters(fof_parameters()); }

void fof_command(Context& context, Params& params, const std::string& snapshot,
                 const std::string& out, const FofOptions& options) {
  const std::vector<std::string> outputs = with_sorted({out}, options);
  check_output_files(context, snapshot, outputs);
  check_catalogue_files(context.comm, {out});
  if (!options.sorted.empty()) {
    check_copy_file(context.comm, options.sorted, CopyKind::in_group_order);
  }
  SnapshotHeader header = read_header(context, snapshot, params);
  const Universe universe = universe_of(params, header);
  header.cosmology = to_stored(universe.background.cosmology());
  const fof::Settings settings = fof::read_settings(params, universe);

  Particles particles(context.device);
  const auto potential = particles.base().add_column<float>("potential");
  read_particles(context, snapshot, header, particles);
  const bool has_potential =
      read_potential(context, snapshot, header, particles, particles.base()[potential]);
  const GalaxyInput galaxies(context, snapshot, particles);
  for (const std::string& path : outputs) prepare_folder_of(context.comm, path);
  Domain domain(context);
  if (context.comm.size() > 1) move_into_domains(domain, particles);

  const fof::Scene scene{context,
                         universe,
                         header.scale_factor,
                         domain,
                         {particles.view(), particles.base()[potential], {}},
                         has_potential,
                         galaxies.columns(particles)};
  if (options.times_labels) time_labels(scene, settings);
  const fof::Findings findings = fof::find_groups(
      scene, settings, {0}, fof::Splitting::within(options.limits, context.comm, particles.size()));
  const CatalogueShare& share = findings.catalogue.share;
  const size_t pieces = share.ends.size();
  // Only now are the pieces' names known.
  if (pieces > 1) {
    check_output_files(context, snapshot, with_sorted(share.paths(out), options));
    check_catalogue_files(context.comm, share.paths(out));
  }
  write_in_waves(context.comm, out, pieces, options.limits.writers,
                 [&] { write_catalogue(out, header, findings.catalogue); });
  context.log("Wrote {}{}: {} groups of {} or more particles", out,
              pieces > 1 ? fmt::format(" in {} pieces", pieces) : "", findings.group_count,
              settings.least_members);
  if (options.sorted.empty()) return;

  std::vector<SnapshotField> fields{row_order_field(findings.membership.snapshot_rows.view())};
  if (has_potential) fields.push_back(potential_field(scene.columns.potential));
  header.copy_kind = CopyKind::in_group_order;
  SnapshotWriter writer(context, options.limits);
  writer.write_file(options.sorted, header, particles, fields);
  writer.finish();
  context.log("Wrote {} in group order", options.sorted);
}

}  // namespace weft
