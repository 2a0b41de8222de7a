#include "libgadget/step/hierarchy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "libgadget/device/sort.h"
#include "libgadget/step/kernels.h"

namespace weft {
namespace {

// One value for both devices, so that they take the same steps. A GPU gains nothing from more.
constexpr double kSumOverhead = 100;

int longest_level_at(uint64_t tick) {
  return kDeepestLevel - std::countr_zero(tick | kTicksPerLongStep);
}

uint64_t at_or_below(const std::vector<uint64_t>& counts, int level) {
  return std::reduce(counts.begin() + level, counts.end());
}

}  // namespace

std::vector<int> cheapest_levels(const std::vector<uint64_t>& requests, double overhead) {
  std::vector<int> asked;
  for (int level = 0; level < std::ssize(requests); ++level) {
    if (requests[level] > 0) asked.push_back(level);
  }
  const auto sum_cost = [&](int level) {
    return static_cast<double>(at_or_below(requests, level)) + overhead;
  };
  // The least cost of the bins down to one at asked[i], and the bin above it then.
  std::vector<double> cost(asked.size());
  std::vector<int> above(asked.size(), -1);
  for (int i = 0; i < std::ssize(asked); ++i) {
    const double steps = std::ldexp(1, asked[i]);
    cost[i] = sum_cost(0) * steps;
    for (int j = 0; j < i; ++j) {
      const double split = cost[j] + sum_cost(asked[j] + 1) * (steps + std::ldexp(1, asked[j]));
      if (split >= cost[i]) continue;
      cost[i] = split;
      above[i] = j;
    }
  }
  std::vector<int> new_level(requests.size());
  for (int i = static_cast<int>(asked.size()) - 1; i >= 0; i = above[i]) {
    std::fill_n(new_level.begin(), asked[i] + 1, asked[i]);
  }
  return new_level;
}

size_t Hierarchy::first_active(uint64_t tick) const {
  const auto is_active = [&](const TimeBin& bin) { return bin.level >= longest_level_at(tick); };
  return std::find_if(bins_.begin(), bins_.end(), is_active) - bins_.begin();
}

std::span<const TimeBin> Hierarchy::active_at(uint64_t tick) const {
  return std::span(bins_).subspan(first_active(tick));
}

Hierarchy::Census Hierarchy::count_levels(IndexList rows) {
  Device& device = context_->device;
  Census census{{device, rows.size()}, {}, {}};
  device.for_each(rows.size(), ListLevels{particles_->view(rows), census.levels.view()});
  census.own = device.histogram(census.levels.view());
  census.global = context_->comm.sum(census.own);
  return census;
}

void Hierarchy::relist() {
  const Phase phase(context_->device, "time steps");
  bins_.clear();
  bins_.push_back({.members = IndexList::run(0, particles_->size())});
  const Census census = count_levels(bins_[0].members);
  std::vector<int> unchanged(census.own.size());
  std::iota(unchanged.begin(), unchanged.end(), 0);
  list_bins(0, census, unchanged);
}

void Hierarchy::reset_levels(uint64_t tick) {
  RelabelLevels reset{particles_->view(active_at(tick).front().members), {}};
  reset.new_level.fill(longest_level_at(tick));
  context_->device.for_each(reset.particles.active.size(), reset);
}

void Hierarchy::settle_levels(uint64_t tick, int level_limit) {
  const size_t first = first_active(tick);
  const ParticleView particles = particles_->view(bins_[first].members);
  const Census census = count_levels(particles.active);

  std::vector<uint64_t> requests = census.global;
  for (int level = level_limit + 1; level < kInvalidLevel; ++level) {
    requests[level_limit] += std::exchange(requests[level], 0);
  }
  if (at_or_below(requests, kDeepestLevel + 1) > 0) {
    const uint64_t id = context_->comm.max(context_->device.reduce(
        particles.active.size(),
        FindTooDeep{particles, requests[kInvalidLevel] > 0 ? kInvalidLevel : kDeepestLevel + 1}));
    throw std::runtime_error(
        fmt::format("particle {} has a force that is not finite, or too large for any step", id));
  }
  std::vector<int> new_level = cheapest_levels(requests, kSumOverhead);
  std::fill(new_level.begin() + level_limit, new_level.end(), new_level[level_limit]);

  RelabelLevels relabel{particles, {}};
  std::copy(new_level.begin(), new_level.end(), relabel.new_level.begin());
  context_->device.for_each(particles.active.size(), relabel);
  list_bins(first, census, new_level);
}

// Bin `first` keeps its members, of whom the census was taken before their levels changed.
void Hierarchy::list_bins(size_t first, const Census& census, const std::vector<int>& new_level) {
  Device& device = context_->device;
  bins_.resize(first + 1);
  const IndexList all = bins_[first].members;
  bool is_first = true;
  for (int level = 0; level < std::ssize(new_level); ++level) {
    if (census.global[level] == 0) continue;
    if (!is_first && new_level[level] == bins_.back().level) continue;
    if (!std::exchange(is_first, false)) {
      TimeBin& bin = bins_.emplace_back();
      bin.storage =
          select_at_least(device, census.levels.view(), level, at_or_below(census.own, level));
      device.for_each(bin.storage.size(), PlacesToRows{all, bin.storage.view()});
      bin.members = bin.storage.view();
    }
    bins_.back().level = new_level[level];
    bins_.back().global_count = at_or_below(census.global, level);
  }
}

}  // namespace weft
