#pragma once

#include <array>

#include "libgadget/particles/particle_view.h"
#include "libgadget/step/timeline.h"

namespace weft {

// The forces of the last full step that kick on long steps and on the bins' steps. They are kept
// for gas if a module adds this column to its slots.
struct KickRates {
  static constexpr const char* kColumn = "kick_rates";
  Vec3f long_range;
  Vec3f short_range;
};

struct Universe;

// A particle's position is that of the start of its bin's step, and its momentum that of the
// middle. This brings both to one moment, for modules that need inactive particles or have their
// own steps.
class Prediction {
 public:
  // `kicked` is false at the start of a run, and whenever steps have been closed and not yet
  // opened.
  Prediction(const Universe& universe, const LongStep& step, uint64_t tick, bool kicked);

  WEFT_HD Position position(const ParticleView& particles, uint32_t row) const {
    return particles.position[row] +
           wrap_quanta(particles.momentum[row] * drift_[particles.tag[row].level]);
  }
  // In quanta per momentum, since the long step began.
  WEFT_HD float drifted() const { return drift_[0]; }
  WEFT_HD Vec3f momentum(const ParticleView& particles, uint32_t row,
                         const KickRates& rates) const {
    return particles.momentum[row] + rates.long_range * kick_[0] +
           rates.short_range * kick_[particles.tag[row].level];
  }
  // The coming drift would apply the change to the whole of the bin's step, so the part of it that
  // is past is taken off the position.
  WEFT_HD void kick(const ParticleView& particles, uint32_t row, Vec3f change) const {
    particles.momentum[row] += change;
    particles.position[row] += wrap_quanta(change * -drift_[particles.tag[row].level]);
  }

 private:
  // By level: quanta per momentum since the step began, and the kick factor from its middle.
  std::array<float, kDeepestLevel + 1> drift_{};
  std::array<float, kDeepestLevel + 1> kick_{};
};

}  // namespace weft
