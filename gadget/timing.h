#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "libgadget/comm/context.h"

// Where the time goes. All calls are collective.
namespace weft {

// The seconds of the slowest rank, from a common start until its device is idle.
double time_on_all_ranks(Context& context, const std::function<void()>& work);

// The time so far of each phase, as the mean over the ranks.
std::map<std::string, double> mean_phase_seconds(Context& context);

// Prints those times and the peak memory, and writes the times to the folder.
void report_times(Context& context, uint64_t particle_count, const std::filesystem::path& folder);

}  // namespace weft
