#pragma once

#include <map>
#include <string>

namespace weft {

// What `weft bench` measures. Rates are those of all ranks together.
struct BenchResult {
  std::string device;
  int ranks = 0;
  double particles = 0;
  double mesh_cells = 0;
  double scale_factor = 0;
  double bytes_per_second = 0;
  double pairs_per_second = 0;

  double force_seconds = 0;
  std::map<std::string, double> stage_seconds = {};
  double interactions = 0;

  double short_step_particles = 0;
  double short_step_seconds = 0;
  double peak_bytes = 0;
};

std::string bench_table(const BenchResult& result);
std::string bench_json(const BenchResult& result);

}  // namespace weft
