#pragma once

#include "libgadget/core/search.h"
#include "libgadget/physics/sph/gas.h"
#include "libgadget/physics/sph/target_reach.h"

// Which gas the active gas may need.
namespace weft {

// An active particle's radius may grow only so far, since sources come from no further.
struct RadiusLimits {
  float least;
  float most;
  float growth;

  WEFT_HD float guess(const GasView& gas, uint32_t slot) const {
    return smaller(larger(gas.smoothing[slot].better_radius * gas.stretch(slot), least), most);
  }
  WEFT_HD float above(float guess) const { return smaller(guess * growth, most); }
  WEFT_HD float predicted(const GasView& gas, uint32_t slot) const {
    return smaller(gas.smoothing[slot].radius * gas.stretch(slot), most);
  }
  WEFT_HD float reach(const GasView& gas, uint32_t slot) const {
    return gas.is_active(slot) ? above(guess(gas, slot)) : predicted(gas, slot);
  }
};

struct LargestRadius {
  using Value = float;
  GasView gas;
  RadiusLimits limits;

  WEFT_HD Value operator()(size_t slot) const { return limits.predicted(gas, slot); }
  static WEFT_HD Value combine(Value a, Value b) { return larger(a, b); }
};

// Reaches are in quanta.
struct ListSpheres {
  GasView gas;
  IndexList slots;
  RadiusLimits limits;
  float quanta_per_length;
  View<Position> position;
  View<float> reach;

  WEFT_HD void operator()(size_t i) const {
    position[i] = gas.prediction.position(gas.particles, gas.row[slots[i]]);
    reach[i] = limits.reach(gas, slots[i]) * quanta_per_length;
  }
};

// A particle is needed if it lies in a target's sphere, or a target in its own.
struct FindNeededGas {
  GasView gas;
  IndexList slots;
  RadiusLimits limits;
  float quanta_per_length;
  Position shift;
  TargetReach targets;
  // Either may be empty. With the second, it finds how far away a target that needs it may be.
  View<uint8_t> needed;
  View<float> needed_within;

  WEFT_HD void operator()(size_t i) const {
    const uint32_t slot = slots[i];
    const Position at = gas.prediction.position(gas.particles, gas.row[slot]) + shift;
    const float own = limits.reach(gas, slot) * quanta_per_length;
    const float found =
        gas.is_live(slot) ? targets.farthest({at, own, 0}, needed_within.empty()) : 0;
    if (!needed.empty()) needed[i] = found > 0 ? 1 : 0;
    if (!needed_within.empty()) needed_within[i] = larger(found, own);
  }
};

// From places in the list of active slots to places in that of the sources' slots, which both rise.
struct NumberAsSources {
  IndexList active;
  IndexList sources;
  View<uint32_t> origin;

  WEFT_HD void operator()(size_t point) const {
    const uint32_t slot = active[origin[point]];
    origin[point] =
        partition_point<uint32_t>(0, sources.size(), [&](uint32_t i) { return sources[i] < slot; });
  }
};

}  // namespace weft
