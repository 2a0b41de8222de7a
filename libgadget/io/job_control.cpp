#include "libgadget/io/job_control.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "libgadget/params/text_file.h"

namespace weft {
namespace {

// A handler can reach nothing but a static, and may run on any thread.
std::atomic<bool>& signal_flag() {
  static constinit std::atomic<bool> flag = false;
  static_assert(std::atomic<bool>::is_always_lock_free);
  return flag;
}

bool take_file(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::remove(path, absent);
}

}  // namespace

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { signal_flag() = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
}

double slurm_seconds_left() {
  const char* text = std::getenv("SLURM_JOB_END_TIME");
  const double end = parse_number(text == nullptr ? "" : text).value_or(0);
  return std::max(0.0, end - static_cast<double>(std::time(nullptr)));
}

void JobControl::begin_steps(uint64_t checkpoint_bytes) {
  constexpr double kSlowDiskBytesPerSecond = 50e6;
  write_seconds_ = static_cast<double>(checkpoint_bytes) / kSlowDiskBytesPerSecond;
  step_clock_ = checkpoint_clock_ = {};
}

// Steps grow longer as structure forms, and disks have slow days.
bool JobControl::is_time_short() const {
  constexpr double kLongestMargin = 120;
  const double margin = std::min(0.05 * limits_.run_time, kLongestMargin);
  return limits_.run_time > 0 &&
         run_clock_.seconds() + 2 * (longest_step_ + write_seconds_) + margin >= limits_.run_time;
}

JobControl::Request JobControl::own_request(bool before_snapshot) const {
  const bool signalled = signal_flag().exchange(false);
  const bool is_asked = comm_.is_root() && take_file(folder_ / "checkpoint");
  if (comm_.is_root() && take_file(folder_ / "stop")) return Request::stop_file;
  if (signalled) return Request::signal;
  if (is_time_short()) return Request::time_limit;
  const double unsaved = checkpoint_clock_.seconds();
  const bool is_due = (limits_.checkpoint_interval > 0 && unsaved >= limits_.checkpoint_interval) ||
                      (before_snapshot && unsaved >= limits_.replay);
  return is_asked || is_due ? Request::checkpoint : Request::none;
}

JobControl::Decision JobControl::after_step(bool before_snapshot) {
  longest_step_ = std::max(longest_step_, std::exchange(step_clock_, {}).seconds());
  switch (Request{comm_.max(static_cast<uint64_t>(own_request(before_snapshot)))}) {
    case Request::checkpoint:
      return {true, ""};
    case Request::time_limit:
      return {true, "the time limit"};
    case Request::signal:
      return {true, "a signal"};
    case Request::stop_file:
      return {true, "the stop file"};
    case Request::none:
      break;
  }
  return {false, ""};
}

void JobControl::after_checkpoint() {
  write_seconds_ = step_clock_.seconds();
  step_clock_ = checkpoint_clock_ = {};
}

}  // namespace weft
