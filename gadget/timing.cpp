#include "gadget/timing.h"

#include <algorithm>

#include "libgadget/core/stopwatch.h"
#include "libgadget/io/text_file.h"

namespace weft {

double time_on_all_ranks(Context& context, const std::function<void()>& work) {
  context.device.synchronize();
  context.comm.barrier();
  const Stopwatch clock;
  work();
  context.device.synchronize();
  return context.comm.max(clock.seconds());
}

std::map<std::string, double> mean_phase_seconds(Context& context) {
  const Device::PhaseSeconds own = context.device.phase_seconds();
  std::map<std::string, double> means;
  // Not all ranks need have been through the same phases; the first that has more names them.
  while (true) {
    const auto unnamed = std::find_if(own.begin(), own.end(), [&](const auto& phase) {
      return !means.contains(std::string(phase.first));
    });
    const int namer = static_cast<int>(context.comm.min<uint64_t>(
        unnamed == own.end() ? context.comm.size() : context.comm.rank()));
    if (namer == context.comm.size()) return means;
    const std::string name =
        context.comm.broadcast(std::string(unnamed == own.end() ? "" : unnamed->first), namer);
    means[name] = context.comm.sum(own.contains(name) ? own.at(name) : 0.0) / context.comm.size();
  }
}

void report_times(Context& context, uint64_t particle_count, const std::filesystem::path& folder) {
  const auto by_name = mean_phase_seconds(context);
  std::vector<std::pair<std::string, double>> phases(by_name.begin(), by_name.end());
  std::sort(phases.begin(), phases.end(),
            [](const auto& a, const auto& b) { return a.second > b.second; });
  double total = 0;
  for (const auto& [name, seconds] : phases) total += seconds;
  context.log("{:<16}{:>10}{:>8}", "Phase", "seconds", "share");
  std::string table = "# seconds  phase\n";
  for (const auto& [name, seconds] : phases) {
    table += fmt::format("{:.4f} {}\n", seconds, name);
    if (seconds < 0.001 * total) continue;
    context.log("{:<16}{:10.2f}{:7.1f}%", name, seconds, 100 * seconds / total);
  }
  if (context.comm.is_root()) replace_text_file(folder / "times.txt", table);
  context.log("{:<16}{:10.2f}", "total", total);
  const auto bytes = static_cast<double>(context.comm.sum<uint64_t>(context.device.peak_bytes()));
  context.log("Peak device memory: {:.3f} GB, {:.0f} B a particle", bytes / 1e9,
              bytes / static_cast<double>(particle_count));
}

}  // namespace weft
