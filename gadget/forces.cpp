#include "gadget/forces.h"

#include "gadget/modules.h"
#include "gadget/output_files.h"
#include "gadget/params.h"
#include "gadget/simulation.h"
#include "libgadget/io/snapshot_writer.h"
#include "libgadget/step/integrator.h"

namespace weft {

void forces_command(Context& context, Params& params, const std::string& snapshot,
                    const std::string& out) {
  check_output_files(context, snapshot, {out});
  check_copy_file(context.comm, out, CopyKind::with_forces);
  Simulation simulation(context, params, snapshot);
  const double a = simulation.start();
  Integrator integrator(simulation.setup(), make_modules(simulation.setup()), Timeline(a, a, {}));
  prepare_folder_of(context.comm, out);
  report_unused(context, params);

  integrator.synchronize(Output::forces);
  SnapshotHeader header = simulation.header_at(a);
  header.copy_kind = CopyKind::with_forces;
  SnapshotWriter writer(context);
  writer.write_file(out, header, simulation.particles(), integrator.snapshot_fields());
  writer.finish();
  context.log("Wrote {}", out);
}

}  // namespace weft
