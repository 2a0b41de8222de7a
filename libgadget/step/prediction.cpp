#include "libgadget/step/prediction.h"

#include "libgadget/step/universe.h"

namespace weft {

Prediction::Prediction(const Universe& universe, const LongStep& step, uint64_t tick, bool kicked) {
  for (int level = 0; level <= kDeepestLevel; ++level) {
    const uint64_t ticks = ticks_of_level(level);
    const uint64_t done = tick % ticks;
    if (done > 0) {
      drift_[level] = static_cast<float>(universe.drift_factor(step, tick - done, done) *
                                         kQuantaPerBox / universe.box);
    }
    if (!kicked) continue;
    // A step that ends now has been drifted, but not yet closed.
    const uint64_t middle = (done > 0 ? tick - done : tick - ticks) + ticks / 2;
    kick_[level] =
        static_cast<float>(middle <= tick ? universe.kick_factor(step, middle, tick - middle)
                                          : -universe.kick_factor(step, tick, middle - tick));
  }
}

}  // namespace weft
