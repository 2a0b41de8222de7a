#pragma once

#include <filesystem>

#include "libgadget/core/stopwatch.h"
#include "libgadget/step/integrator.h"

namespace weft {

// Tells the user how a run is going: a row of steps.txt for each long step, and now and then a
// line.
class Progress {
 public:
  Progress(Context& context, const std::filesystem::path& folder, const Timeline& timeline);

  void record(const StepReport& report);
  // Collective. On several ranks, a row of ranks.txt for each, with its part in the last long step.
  void record_ranks(Integrator& integrator, uint64_t own_particles);

 private:
  Context* context_;
  std::filesystem::path log_path_;
  const Timeline* timeline_;
  Stopwatch clock_;
  int steps_ = 0;
  Traffic recorded_;

  // Since the last line.
  Stopwatch stretch_clock_;
  double stretch_length_ = 0;
  uint64_t stretch_particle_steps_ = 0;
};

}  // namespace weft
