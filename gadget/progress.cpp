#include "gadget/progress.h"

#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <utility>

#include "libgadget/domain/balance.h"
#include "libgadget/io/text_file.h"

namespace weft {
namespace {

std::string clock_text(double seconds) {
  const auto whole = std::llround(seconds);
  return fmt::format("{}:{:02d}:{:02d}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(Context& context, const std::filesystem::path& folder, const Timeline& timeline)
    : context_(&context), log_path_(folder / "steps.txt"), timeline_(&timeline) {
  if (context.comm.is_root() && !std::filesystem::exists(log_path_)) {
    append_text_file(log_path_, "# a  dlna  deepest_level  moments  particle_steps  seconds\n");
  }
}

void Progress::record(const StepReport& report) {
  constexpr double kSecondsPerLine = 2;
  if (!context_->comm.is_root()) return;
  const double a = timeline_->time();
  append_text_file(log_path_, fmt::format("{:.9g} {:.6g} {} {} {} {:.4f}\n", a, report.length,
                                          report.deepest_level, report.moments,
                                          report.particle_steps, clock_.seconds()));
  ++steps_;
  stretch_length_ += report.length;
  stretch_particle_steps_ += report.particle_steps;
  const double seconds = stretch_clock_.seconds();
  if (seconds < kSecondsPerLine && !timeline_->at_output()) return;

  const double end = timeline_->end_time();
  const bool expands = timeline_->expands();
  const double left = (expands ? std::log(end / a) : end - a) * seconds / stretch_length_;
  context_->log("Step {:4d}  {} = {:7.3f}  {:8.3g} particle steps/s  {} done, {} left at this rate",
                steps_, expands ? 'z' : 't', expands ? 1 / a - 1 : a,
                static_cast<double>(stretch_particle_steps_) / seconds,
                clock_text(clock_.seconds()), clock_text(left));
  stretch_clock_ = {};
  stretch_length_ = 0;
  stretch_particle_steps_ = 0;
}

void Progress::record_ranks(Integrator& integrator, uint64_t own_particles) {
  if (context_->comm.size() == 1) return;
  const Traffic now = context_->traffic;
  const Traffic before = std::exchange(recorded_, now);
  const uint64_t interactions = integrator.count_interactions();
  const auto rows = context_->comm.all_gather(std::array{
      own_particles, interactions, work_of(own_particles, interactions), now.ghosts - before.ghosts,
      now.bytes - before.bytes, now.messages - before.messages, now.exchanges - before.exchanges});
  if (!context_->comm.is_root()) return;
  const auto path = log_path_.parent_path() / "ranks.txt";
  std::string text;
  if (!std::filesystem::exists(path)) {
    text = "# a  rank  particles  interactions  work  ghosts  bytes  messages  exchanges\n";
  }
  for (size_t rank = 0; rank < rows.size(); ++rank) {
    text += fmt::format("{:.9g} {} {}\n", timeline_->time(), rank, fmt::join(rows[rank], " "));
  }
  append_text_file(path, text);
}

}  // namespace weft
