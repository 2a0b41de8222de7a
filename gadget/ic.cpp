#include "gadget/ic.h"

#include <filesystem>

#include "gadget/params.h"
#include "libgadget/core/error.h"
#include "libgadget/core/stopwatch.h"
#include "libgadget/io/snapshot_names.h"
#include "libgadget/io/snapshot_writer.h"
#include "libgenic/generate.h"

namespace weft {
namespace {

constexpr ParamSpec kOutput[] = {
    {"OutputDir", ParamType::text, kRequired, "",
     "Folder for the initial conditions; made if it is missing."},
    {"FileBase", ParamType::text, kRequired, "", "Name of their file, without .hdf5."},
};

SnapshotHeader make_header(const IcSettings& settings) {
  const Realisation& realisation = settings.realisation;
  SnapshotHeader header{.scale_factor = settings.a,
                        .box = settings.box,
                        .units = settings.units,
                        .cosmology = to_stored(settings.cosmology),
                        .attributes = {{"Seed", realisation.seed},
                                       {"UnitaryAmplitude", realisation.fixed_amplitude},
                                       {"InvertPhase", realisation.inverted}}};
  for (const Species& species : settings.species) {
    if (species.is_cold() || !species.thermal) continue;
    header.attributes["FractionNuInParticles"] = species.thermal->share_below_cut();
  }
  return header;
}

}  // namespace

std::vector<ParamTable> ic_parameters() {
  std::vector<ParamTable> tables = genic_parameters();
  tables.insert(tables.begin(), kOutput);
  return tables;
}

void ic_command(Context& context, Params& params) {
  IcSettings settings;
  context.comm.agree([&] { settings = read_ic_settings(params, context.comm.size()); });
  const std::string stem = params.text("OutputDir") + "/" + params.text("FileBase");
  try {
    prepare_output_folder(context.comm, std::filesystem::path(stem).parent_path());
  } catch (const InputError& error) {
    params.refuse("OutputDir", error.what());
  }
  report_unused(context, params);

  const Stopwatch generating;
  Particles particles(context.device);
  generate_particles(context, settings, particles);
  context.device.synchronize();
  context.log("Made {} particles at z = {:g} on a {}^3 mesh in {:.2f} s",
              context.comm.sum(uint64_t{particles.size()}), params.real("Redshift"),
              settings.mesh_size, generating.seconds());

  const Stopwatch writing;
  SnapshotWriter writer(context);
  writer.write(stem, make_header(settings), particles);
  writer.finish();
  context.log("Wrote {} in {:.2f} s", find_snapshot_file(stem).value_or(stem), writing.seconds());
}

}  // namespace weft
