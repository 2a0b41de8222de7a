#include "gadget/forces.h"

#include "gadget/modules.h"
#include "gadget/simulation.h"
#include "libgadget/core/error.h"
#include "libgadget/io/snapshot_names.h"
#include "libgadget/io/snapshot_writer.h"
#include "libgadget/step/integrator.h"

namespace weft {

void forces_command(Context& context, Params& params, const std::string& snapshot,
                    const std::string& out) {
  Simulation simulation(context, params, snapshot);
  const double a = simulation.start();
  Integrator integrator(simulation.setup(), make_modules(simulation.setup()), Timeline(a, a, {}));
  context.comm.agree([&] {
    std::error_code missing;
    if (std::filesystem::equivalent(find_snapshot_file(snapshot).value_or(snapshot), out,
                                    missing)) {
      throw InputError(out + ": the output would replace the snapshot; give it another name");
    }
    if (std::filesystem::is_directory(out)) throw InputError(out + ": is a folder, not a file");
  });
  prepare_output_folder(context.comm, std::filesystem::absolute(out).parent_path());
  report_unused(context, params);

  integrator.synchronize(Output::forces);
  SnapshotWriter writer(context);
  writer.write_file(out, simulation.header_at(a), simulation.particles(),
                    integrator.snapshot_fields());
  writer.finish();
  context.log("Wrote {}", out);
}

}  // namespace weft
