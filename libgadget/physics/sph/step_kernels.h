#pragma once

#include "libgadget/physics/sph/block_kernels.h"

namespace weft {

struct ListGasRows {
  ParticleView particles;
  View<uint32_t> rows;

  WEFT_HD void operator()(size_t row) const {
    if (particles.tag[row].type == ParticleType::gas) rows[particles.slot[row]] = row;
  }
};

struct CloseGasSteps {
  GasView gas;
  IndexList active;

  WEFT_HD void operator()(size_t i) const { gas.kick_to(active[i], gas.now); }
};

// Begins the active particles' steps. A woken one ends its step here with the rates that it has,
// and begins a shorter one. The result says when the next of these slots' steps ends.
struct OpenGasSteps {
  struct Value {
    uint32_t next_end = kGasTicksPerLongStep;
    bool failed = false;
    uint64_t failed_id = 0;
    uint32_t begun = 0;
    int deepest_level = 0;
    float fastest_squared = 0;  // of the momenta that were kicked
  };

  GasView gas;
  IndexList slots;
  View<const float> wake_rates;  // may be empty
  View<uint8_t> is_stale;        // of the blocks; may be empty
  float long_tau;
  int level_limit;

  WEFT_HD Value operator()(size_t i) const {
    const uint32_t slot = slots[i];
    GasClock& clock = gas.clock[slot];
    // The step of a removed particle may have ended unseen.
    const bool active = gas.all_active || clock.end <= gas.now;
    if (!active && (wake_rates.empty() || wake_rates[i] == 0)) return {clock.end};
    if (!gas.is_live(slot)) return {clock.end = kGasTicksPerLongStep};

    const float steps = long_tau * (active ? gas.rates[slot].needed_steps_per_tau : wake_rates[i]);
    int level = 0;
    while (level <= kDeepestGasLevel && !(steps <= static_cast<float>(1U << level))) ++level;
    if (steps < INFINITY) level = smaller(level, level_limit);
    if (level > kDeepestGasLevel) return {clock.end, true, gas.particles.id[gas.row[slot]]};
    // Steps end on multiples of their length, so one that begins out of phase is a shorter one.
    const uint32_t ticks = kGasTicksPerLongStep >> level;
    const uint32_t end = (gas.now / ticks + 1) * ticks;
    if (!active && end >= clock.end) return {clock.end};

    if (active) clock.evaluated = clock.kicked_to = gas.now;
    if (!is_stale.empty()) is_stale[slot / BlocksView::kSize] = 1;
    clock.end = end;
    clock.steps_per_tau = static_cast<float>(1U << level) / long_tau;
    gas.kick_to(slot, gas.now + (end - gas.now) / 2);
    const Vec3f momentum = gas.particles.momentum[gas.row[slot]];
    return {.next_end = end,
            .begun = 1,
            .deepest_level = level,
            .fastest_squared = dot(momentum, momentum)};
  }
  static WEFT_HD Value combine(const Value& a, const Value& b) {
    return {smaller(a.next_end, b.next_end),          a.failed || b.failed,
            larger(a.failed_id, b.failed_id),         a.begun + b.begun,
            larger(a.deepest_level, b.deepest_level), larger(a.fastest_squared, b.fastest_squared)};
  }
};

}  // namespace weft
