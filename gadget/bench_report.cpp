#include "gadget/bench_report.h"

#include <fmt/format.h>

#include <boost/algorithm/string/join.hpp>
#include <vector>

namespace weft {
namespace {

// The bytes that a stage's method reads and writes, each pass counted once.
struct Traffic {
  const char* stage;
  double per_particle;
  double per_cell;
};

constexpr Traffic kTraffic[] = {
    {"sort", 420, 0},          // keys, eight radix passes, all columns, and the tree's points
    {"tree build", 56, 0},     // keys, counts and their scan, points, nodes
    {"mesh deposit", 16, 36},  // clear, add, convert
    {"mesh FFT", 0, 56},       // three passes each way, and the influence function
    {"mesh read-out", 24, 4},
};

struct Stage {
  std::string name;
  double seconds;
  double amount = 0;  // for each particle
  const char* unit = "";
  double share_of_limit = 0;
};

std::vector<Stage> stages(const BenchResult& result) {
  std::vector<Stage> rows;
  for (const auto& [name, seconds] : result.stage_seconds) {
    Stage& row = rows.emplace_back(Stage{name, seconds});
    const auto rate = [&](double amount, const char* unit, double limit) {
      row = {row.name, row.seconds, amount / result.particles, unit, amount / row.seconds / limit};
    };
    if (name == "tree walk") rate(result.interactions, "interactions", result.pairs_per_second);
    for (const auto& [stage, per_particle, per_cell] : kTraffic) {
      if (name != stage) continue;
      rate(per_particle * result.particles + per_cell * result.mesh_cells, "bytes",
           result.bytes_per_second);
    }
  }
  return rows;
}

}  // namespace

std::string bench_table(const BenchResult& result) {
  std::string text = fmt::format(
      "{:.0f} particles at a = {:g}. Limits: {:.3g} bytes/s copied, {:.3g} pairs/s\n"
      "{:<16}{:>10}{:>14}{:>22}{:>10}\n",
      result.particles, result.scale_factor, result.bytes_per_second, result.pairs_per_second,
      "Stage", "ms", "ns/particle", "for each particle", "of limit");
  const auto add_times = [&](const std::string& name, double seconds) {
    text += fmt::format("{:<16}{:10.3f}{:14.3f}", name, 1e3 * seconds,
                        1e9 * seconds / result.particles);
  };
  for (const Stage& stage : stages(result)) {
    add_times(stage.name, stage.seconds);
    if (stage.amount > 0) {
      text += fmt::format("{:9.0f} {:<12}{:9.0f}%", stage.amount, stage.unit,
                          100 * stage.share_of_limit);
    }
    text += '\n';
  }
  add_times("full force", result.force_seconds);
  return text +
         fmt::format(
             "\nA step of {:.0f} particles: {:.3f} ms\nPeak device memory: {:.0f} B a particle",
             result.short_step_particles, 1e3 * result.short_step_seconds,
             result.peak_bytes / result.particles);
}

std::string bench_json(const BenchResult& result) {
  std::vector<std::string> rows;
  for (const Stage& stage : stages(result)) {
    const std::string rate = stage.amount > 0
                                 ? fmt::format(R"(, "{}_per_particle": {}, "share_of_limit": {})",
                                               stage.unit, stage.amount, stage.share_of_limit)
                                 : "";
    rows.push_back(
        fmt::format(R"(    "{}": {{"seconds": {}{}}})", stage.name, stage.seconds, rate));
  }
  return fmt::format(R"({{
  "device": "{}",
  "ranks": {},
  "particles": {:.0f},
  "scale_factor": {},
  "bytes_per_second": {},
  "pairs_per_second": {},
  "full_force_seconds": {},
  "stages": {{
{}
  }},
  "short_step_particles": {:.0f},
  "short_step_seconds": {},
  "peak_bytes_per_particle": {}
}}
)",
                     result.device, result.ranks, result.particles, result.scale_factor,
                     result.bytes_per_second, result.pairs_per_second, result.force_seconds,
                     boost::join(rows, ",\n"), result.short_step_particles,
                     result.short_step_seconds, result.peak_bytes / result.particles);
}

}  // namespace weft
