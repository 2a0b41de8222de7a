#pragma once

#include <filesystem>
#include <string_view>

#include "libgadget/comm/communicator.h"
#include "libgadget/core/stopwatch.h"

namespace weft {

// From here on SIGUSR1, SIGTERM and SIGINT only ask JobControl to stop the run.
void catch_stop_signals();

// Seconds until SLURM_JOB_END_TIME; 0 if that is unset or past.
double slurm_seconds_left();

// Wall seconds, of which 0 means no limit.
struct JobLimits {
  double run_time = 0;
  double checkpoint_interval = 0;
  // A resume repeats at most this much work from before the newest snapshot.
  double replay = 60;
};

// Decides, between two long steps, whether to write a checkpoint and whether to stop.
class JobControl {
 public:
  struct Decision {
    bool writes_checkpoint;
    std::string_view stop_reason;  // empty to go on
  };

  // The run's time counts from here.
  JobControl(const Communicator& comm, std::filesystem::path folder, JobLimits limits)
      : comm_(comm), folder_(std::move(folder)), limits_(limits) {}

  // Before the first step, with this rank's share of a checkpoint.
  void begin_steps(uint64_t checkpoint_bytes);
  // Collective, and the same on all ranks.
  Decision after_step(bool before_snapshot);
  void after_checkpoint();

 private:
  enum class Request : uint64_t { none, checkpoint, time_limit, signal, stop_file };

  Request own_request(bool before_snapshot) const;
  bool is_time_short() const;

  Communicator comm_;
  std::filesystem::path folder_;
  JobLimits limits_;
  Stopwatch run_clock_;
  Stopwatch step_clock_;
  Stopwatch checkpoint_clock_;
  double longest_step_ = 0;
  double write_seconds_ = 0;
};

}  // namespace weft
