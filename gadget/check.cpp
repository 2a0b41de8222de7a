#include "gadget/check.h"

#include <unistd.h>

#include "gadget/memory_model.h"
#include "gadget/run_folder.h"
#include "libgadget/io/host.h"

namespace weft {
namespace {

void require_writable(const std::filesystem::path& folder) {
  std::filesystem::path nearest = std::filesystem::absolute(folder);
  std::error_code unreachable;
  while (!std::filesystem::exists(nearest, unreachable)) nearest = nearest.parent_path();
  if (access((nearest / ".").c_str(), W_OK) != 0) {
    throw InputError(fmt::format("{}: cannot write in this folder: {}", folder.string(),
                                 std::generic_category().message(errno)));
  }
}

void list_outputs(const Context& context, const SnapshotIndex& index, Timeline timeline) {
  int number = index.next_number();
  for (;; timeline.advance(std::numeric_limits<double>::infinity())) {
    const double a = timeline.time();
    if (timeline.at_output() && !index.number_at(a)) {
      context.log("Will write {} at a = {}", index.stem(number++), a);
    }
    if (timeline.finished()) return;
  }
}

}  // namespace

void check_command(Context& context, Params& params, const RunOptions& options) {
  RunFolder folder(context, params, options);
  context.comm.agree([&] { require_writable(folder.path()); });
  const auto resident = static_cast<double>(context.comm.max(resident_bytes()));
  const std::unique_ptr<LoadedRun> run = folder.load();
  if (!run) return context.log("{}", folder.finished_notice());
  run->describe(context);
  list_outputs(context, folder.snapshots(), run->integrator.timeline());
  context.log("Memory per rank: {}", describe_memory(predict_memory(
                                         run->params, run->simulation.header(), context.comm.size(),
                                         context.device.is_gpu(), resident)));
}

}  // namespace weft
