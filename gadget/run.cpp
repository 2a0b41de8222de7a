#include "gadget/run.h"

#include <fmt/format.h>

#include <algorithm>

#include "gadget/modules.h"
#include "gadget/progress.h"
#include "gadget/simulation.h"
#include "gadget/snapshot_index.h"
#include "libgadget/core/error.h"
#include "libgadget/cosmology/parameters.h"
#include "libgadget/io/header_gaps.h"
#include "libgadget/io/snapshot_names.h"
#include "libgadget/io/snapshot_writer.h"
#include "libgadget/io/text_file.h"
#include "libgadget/params/mp_gadget.h"

namespace weft {
namespace {

constexpr ParamSpec kRun[] = {
    {"InitCondFile", ParamType::text, "", "",
     "Initial conditions, which a run needs; .hdf5 and the piece number may be left out."},
    {"OutputDir", ParamType::text, "", "",
     "Folder for snapshots and logs, which a run needs; made if it is missing."},
    {"OutputList", ParamType::list, "", "", "Scale factors of snapshots besides the last.",
     kPositive},
    {"TimeMax", ParamType::real, "1", "", "Scale factor at which the run ends.",
     ParamRange::above_up_to(0, 1000)},
    accepted("TimeLimitCPU", ParamType::real),
    accepted("AutoSnapshotTime", ParamType::real),
};

const std::string& required_text(const Params& params, std::string_view name) {
  if (params.text(name).empty()) params.refuse(name, "a run needs it");
  return params.text(name);
}

// The number of the index's snapshots that are no later than this.
size_t count_up_to(const SnapshotIndex& index, double a) {
  return std::ranges::count_if(index.entries(), [&](const auto& entry) {
    return entry.scale_factor < a || same_time(entry.scale_factor, a);
  });
}

void refuse_replacing(const Context& context, const SnapshotIndex& index, size_t kept) {
  if (kept < index.entries().size()) {
    throw InputError(
        fmt::format("{} is later than this start; --overwrite replaces it and those after",
                    index.stem(index.entries()[kept].number)));
  }
  context.comm.agree([&] {
    // With a list, this can only be a snapshot that a killed run had no time to enter.
    const auto stray = index.entries().empty() ? find_snapshot_file(index.stem(0)) : std::nullopt;
    if (stray) {
      throw InputError(*stray + " is not listed in Snapshots.txt; --overwrite replaces it");
    }
  });
}

void evolve(Context& context, Simulation& simulation, Integrator& integrator, SnapshotIndex& index,
            const std::filesystem::path& folder) {
  const Timeline& timeline = integrator.timeline();
  Progress progress(context, folder, timeline);
  SnapshotWriter writer(context);
  bool is_written = !index.entries().empty() &&
                    same_time(index.entries().back().scale_factor, timeline.scale_factor());
  for (int number = index.next_number();; is_written = false) {
    const bool writes = timeline.at_output() && !is_written;
    integrator.synchronize(writes ? Output::snapshot : Output::none);
    if (writes) {
      const SnapshotIndex::Entry entry{number++, timeline.scale_factor()};
      integrator.write_tables(folder, entry.number);
      writer.write(index.stem(entry.number), simulation.header_at(entry.scale_factor),
                   simulation.particles(), integrator.snapshot_fields(), [&, entry] {
                     index.add(entry);
                     context.log("Wrote {} at a = {}", index.stem(entry.number),
                                 entry.scale_factor);
                   });
    }
    if (timeline.finished()) break;
    progress.record(integrator.advance());
    writer.poll();
  }
  writer.finish();
}

}  // namespace

std::vector<ParamTable> run_parameters() {
  std::vector<ParamTable> tables{kRun, header_parameters(), cosmology_parameters(),
                                 integrator_parameters()};
  for (const ModuleEntry& entry : physics_modules()) tables.push_back(entry.parameters);
  tables.push_back(mp_gadget_parameters());
  return tables;
}

void run_command(Context& context, Params& params, const RunOptions& options) {
  const std::filesystem::path folder = required_text(params, "OutputDir");
  const double end = params.real("TimeMax");
  SnapshotIndex index(context.comm, folder);
  std::string start = options.from;
  if (start.empty() && !index.entries().empty()) {
    const auto [number, a] = index.entries().back();
    if (a > end || same_time(a, end)) return context.log("The run is finished already.");
    start = index.stem(number);
  }
  if (start.empty()) start = required_text(params, "InitCondFile");

  Simulation simulation(context, params, start);
  if (end < simulation.start() && !same_time(end, simulation.start())) {
    params.refuse("TimeMax", fmt::format("is before the start, a = {}", simulation.start()));
  }
  Integrator integrator(simulation.setup(), make_modules(simulation.setup()),
                        Timeline(simulation.start(), end, params.list("OutputList")));
  const size_t kept = count_up_to(index, simulation.start());
  if (!options.overwrite) refuse_replacing(context, index, kept);
  prepare_output_folder(context.comm, folder);

  index.drop_from(kept);
  if (context.comm.is_root())
    replace_text_file(folder / "parameters-used.txt", params.resolved_text());
  report_unused(context, params);
  if (const auto& dropped = integrator.timeline().dropped_outputs(); !dropped.empty()) {
    context.log("Outputs outside this run: {}", fmt::join(dropped, ", "));
  }
  context.log("Evolving {} particles of {} from a = {} to {}", simulation.particle_count(), start,
              simulation.start(), end);
  evolve(context, simulation, integrator, index, folder);
  report_times(context, simulation.particle_count(), folder);
}

}  // namespace weft
