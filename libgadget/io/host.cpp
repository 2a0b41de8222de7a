#include "libgadget/io/host.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>

namespace weft {
namespace {

constexpr uint64_t kUnlimited = std::numeric_limits<int64_t>::max();

// From a line such as "VmRSS:  1024 kB".
uint64_t listed_bytes(const char* path, const std::string& name, uint64_t fallback) {
  std::ifstream file(path);
  uint64_t kibibytes = 0;
  for (std::string word; file >> word;) {
    if (word == name && file >> kibibytes) return kibibytes * 1024;
  }
  return fallback;
}

// The tightest of this process's memory control groups and their parents, in either version.
uint64_t control_group_limit() {
  uint64_t tightest = kUnlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string number, controller, path; std::getline(groups, number, ':') &&
                                             std::getline(groups, controller, ':') &&
                                             std::getline(groups, path);) {
    if (!controller.empty() && controller != "memory") continue;
    std::filesystem::path folder = "/sys/fs/cgroup/" + controller;
    for (const auto& part : std::filesystem::path(path)) {
      folder /= part.relative_path();
      uint64_t limit = 0;
      std::ifstream file(folder / (controller.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (file >> limit) tightest = std::min(tightest, limit);
    }
  }
  return tightest;
}

uint64_t left_of(uint64_t limit, uint64_t used) { return limit - std::min(limit, used); }

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

uint64_t resident_bytes() { return listed_bytes("/proc/self/status", "VmRSS:", 0); }

uint64_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  // getrusage also counts the program that started this one.
  return listed_bytes("/proc/self/status", "VmHWM:", usage.ru_maxrss * 1024);
}

uint64_t free_node_bytes(uint64_t processes) {
  return std::min(listed_bytes("/proc/meminfo", "MemAvailable:", kUnlimited),
                  left_of(control_group_limit(), processes * resident_bytes()));
}

uint64_t free_address_bytes() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return left_of(limit.rlim_cur, listed_bytes("/proc/self/status", "VmSize:", 0));
}

}  // namespace weft
