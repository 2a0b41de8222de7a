#pragma once

#include <cmath>

#include "libgadget/core/lanes.h"
#include "libgadget/step/prediction.h"

// With an adiabatic index of 5/3, comoving gas obeys the equations of gas at rest in the time tau,
// d tau = dt / a^2, with the momentum as its velocity and a^2 u as its energy. All here is in those
// terms. Only viscosity has to add the Hubble flow.
namespace weft {

inline constexpr float kGamma = 5.0F / 3;

// Gas keeps its own steps, in ticks of 32 bits.
inline constexpr int kDeepestGasLevel = 30;
inline constexpr uint32_t kGasTicksPerLongStep = 2U << kDeepestGasLevel;
inline constexpr int kGasTickShift = kDeepestLevel - kDeepestGasLevel - 1;

struct GasClock {
  uint32_t evaluated;  // when its density was found
  uint32_t kicked_to;  // the time of its entropy, and of the pressure's part of its momentum
  uint32_t end;
  float steps_per_tau;
};

// What the density search finds.
struct Smoothing {
  float radius;
  float better_radius;  // one more Newton step, where the next search starts
  float density;
  // The pressure to the power 1 / gamma, over the density, is own_share entropy + from_others.
  float own_share;
  float from_others;
  float radius_term;  // of the gradient of h (Hopkins 2013, MNRAS 428, 2840)
  float divergence;
  float viscosity;  // with the Balsara switch

  WEFT_HD float smoothed_entropy(float entropy) const { return own_share * entropy + from_others; }
};

// What the force search finds.
struct GasRates {
  Vec3f acceleration;
  // (entropy + floor)^gamma grows at the rate `heating`. With the neighbours' part as the floor,
  // this stays right when cold gas is shocked or lies beside hot gas.
  float floor;
  float heating;
  float needed_steps_per_tau;

  // Positive, whichever way time runs.
  WEFT_HD float heated(float entropy, float tau) const {
    if (heating == 0 || tau == 0) return entropy;
    const float level = entropy + floor;
    const float gain = larger(heating * tau / std::pow(level, kGamma), -0.9F);
    constexpr float kPower = 1 / kGamma;
    // The series keeps small gains from being rounded away.
    const float growth =
        magnitude(gain) < 0.02F
            ? kPower * gain * (1 + (kPower - 1) / 2 * gain * (1 + (kPower - 2) / 3 * gain))
            : std::pow(1 + gain, kPower) - 1;
    return larger(entropy + level * growth, entropy / 4);
  }
};

// Tau between any two ticks of a long step, from a cubic through four values of its rate.
struct TauIntegral {
  float rate[4];  // by power of the share of the long step, counted from its middle

  WEFT_HD float operator()(uint32_t from, uint32_t to) const {
    constexpr float kTick = 1.0F / kGasTicksPerLongStep;
    const float length =
        (to >= from ? static_cast<float>(to - from) : -static_cast<float>(from - to)) * kTick;
    const float x = static_cast<float>(from) * kTick + length / 2 - 0.5F;
    return length * (rate[0] + x * (rate[1] + x * (rate[2] + x * rate[3])) +
                     length * length * (rate[2] / 12 + x * rate[3] / 4));
  }
};

WEFT_HD float specific_energy(float entropy, const Smoothing& smoothing) {
  return entropy * std::pow(smoothing.density * smoothing.smoothed_entropy(entropy), kGamma - 1) /
         (kGamma - 1);
}

// While it is positive, the particle neither feels nor exerts pressure. A module may add this
// column of floats to the gas slots.
inline constexpr const char* kDecoupledColumn = "decoupled";

// The gas slots at one moment.
struct GasView {
  ParticleView particles;
  View<const uint32_t> row;
  View<float> entropy;  // the entropic function A to the power 1 / gamma
  View<float> viscosity;
  View<Smoothing> smoothing;
  View<GasRates> rates;
  View<GasClock> clock;
  View<const KickRates> gravity;
  View<const float> decoupled;  // may be empty

  Prediction prediction;
  TauIntegral tau;
  TauIntegral elapsed;  // the proper time between two ticks
  float scale_factor;
  uint32_t now;
  bool all_active;

  WEFT_HD size_t size() const { return row.size(); }
  // A removed particle keeps its slot until the next sort, without mass.
  WEFT_HD bool is_live(uint32_t slot) const { return mass(slot) > 0; }
  WEFT_HD bool is_active(uint32_t slot) const { return all_active || clock[slot].end == now; }
  WEFT_HD bool is_target(uint32_t slot) const { return is_active(slot) && is_live(slot); }
  WEFT_HD bool is_decoupled(uint32_t slot) const {
    return !decoupled.empty() && decoupled[slot] > 0;
  }
  WEFT_HD float mass(uint32_t slot) const { return particles.mass[row[slot]]; }

  WEFT_HD float entropy_now(uint32_t slot) const {
    return rates[slot].heated(entropy[slot], tau(clock[slot].kicked_to, now));
  }
  WEFT_HD Vec3f velocity_now(uint32_t slot) const {
    return prediction.momentum(particles, row[slot], gravity[slot]) +
           rates[slot].acceleration * tau(clock[slot].kicked_to, now);
  }
  // By how much lengths have grown since the density was found: a bounded form of the exponential.
  WEFT_HD float stretch(uint32_t slot) const { return stretch_at(slot, now); }
  WEFT_HD float stretch_at(uint32_t slot, uint32_t tick) const {
    const float strain = smoothing[slot].divergence * tau(clock[slot].evaluated, tick) / 6;
    const float half = smaller(larger(strain, -0.2F), 0.2F);
    return (1 + half) / (1 - half);
  }
  // Comoving.
  WEFT_HD float density_now(uint32_t slot) const {
    const float length = stretch(slot);
    return smoothing[slot].density / (length * length * length);
  }
  // The physical energy per mass.
  WEFT_HD float energy_now(uint32_t slot) const {
    const float length = stretch(slot) * scale_factor;
    return specific_energy(entropy_now(slot), smoothing[slot]) / (length * length);
  }

  // The rest change a particle, and need one thread at a time on it.

  // Moves its entropy, and the pressure's part of its momentum, to another time.
  WEFT_HD void kick_to(uint32_t slot, uint32_t to) const {
    const GasRates own = rates[slot];
    const float interval = tau(clock[slot].kicked_to, to);
    prediction.kick(particles, row[slot], own.acceleration * interval);
    entropy[slot] = own.heated(entropy[slot], interval);
    clock[slot].kicked_to = to;
  }
  // In apply_sources or adopt_newborn, before a sudden change: ends its step here. It then gets new
  // forces and a new step at this same moment, and wakes its neighbours (Durier and Dalla Vecchia
  // 2012, MNRAS 419, 465).
  WEFT_HD void wake(uint32_t slot) const {
    kick_to(slot, now);
    clock[slot].end = now;
  }
  // Of a particle that was woken, or whose step was closed. Its neighbours' part of the pressure is
  // taken to change alike, until the next search finds it.
  WEFT_HD void set_energy(uint32_t slot, float energy) const {
    const float factor = std::pow(energy / energy_now(slot), 1 / kGamma);
    entropy[slot] *= factor;
    smoothing[slot].from_others *= factor;
  }
};

}  // namespace weft
