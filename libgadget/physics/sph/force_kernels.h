#pragma once

#include "libgadget/core/atomic.h"
#include "libgadget/physics/sph/gas.h"
#include "libgadget/physics/sph/scheme.h"
#include "libgadget/physics/sph/source_kernels.h"

// Both schemes are Hopkins's (2013) Lagrangian equations, for a weight that is the mass, or
// the mass times the entropy, and with radii that follow the number density.
namespace weft {

// In two records, since a warp reads those of 32 bytes twice as fast as those of 64.
struct alignas(16) SourceMotion {
  Position position;  // shifted, as the tree's points are
  float radius;
  Vec3f velocity;
  float mass;  // 0 if it takes no part
};
struct alignas(16) SourceState {
  float inverse_radius;
  float weight;
  float pressure_term;  // the weight times the pressure, over the weights' density squared
  float radius_term;
  float density;
  float sound_speed;
  float viscosity;
  float steps_per_tau;  // negative if its step ends now
};
struct ForceSource : SourceMotion, SourceState {};

struct PredictForceSources {
  GasView gas;
  IndexList slots;
  Position shift;
  bool pressure_entropy;
  RadiusLimits limits;
  View<SourceMotion> motions;
  View<SourceState> states;

  WEFT_HD void operator()(size_t i) const {
    const uint32_t slot = slots[i];
    const Smoothing smoothing = gas.smoothing[slot];
    const float stretch = gas.stretch(slot);
    const float entropy = gas.entropy_now(slot);
    const float mass = gas.mass(slot);
    const float density = smoothing.density / (stretch * stretch * stretch);
    const float root_pressure = density * smoothing.smoothed_entropy(entropy);
    const float pressure_per_density = entropy * std::pow(root_pressure, kGamma - 1);
    const float steps_per_tau = gas.clock[slot].steps_per_tau;
    const float radius = limits.predicted(gas, slot);
    motions[i] = {.position = gas.prediction.position(gas.particles, gas.row[slot]) + shift,
                  .radius = radius,
                  .velocity = gas.velocity_now(slot),
                  .mass = gas.is_decoupled(slot) ? 0 : mass};
    states[i] = {
        .inverse_radius = 1 / radius,
        .weight = pressure_entropy ? mass * entropy : mass,
        .pressure_term = mass * pressure_per_density / (pressure_entropy ? root_pressure : density),
        .radius_term = smoothing.radius_term,
        .density = density,
        .sound_speed = std::sqrt(kGamma * pressure_per_density),
        .viscosity = smoothing.viscosity,
        .steps_per_tau = gas.is_active(slot) ? -steps_per_tau : steps_per_tau};
  }
};

struct ListRadii {
  View<const SourceMotion> sources;
  View<const uint32_t> origin;
  View<float> radii;

  WEFT_HD void operator()(size_t point) const { radii[point] = sources[origin[point]].radius; }
};

// Pressure, viscosity, conduction and the limits on the step. A Neighbourhood of tree/neighbours.h.
struct ForceSearch {
  static constexpr bool kSymmetric = true;
  static constexpr float kPadding = 1;
  static constexpr int kMaxima = 2;
  // The limiter (Saitoh and Makino 2009, ApJ 697, L99) keeps neighbours' steps within this factor.
  static constexpr float kStepRatio = 4;

  template <class Real>
  struct Target {
    Real radius, inverse_radius, slope_scale;
    Vec3<Real> velocity;
    Real mass, weight, pressure_term, radius_term, density, sound_speed, viscosity, steps_per_tau;
  };
  template <class Real>
  struct Totals {
    Vec3<Real> force;
    Real power;             // of heating, in the whole particle
    Real others_stiffness;  // how the neighbours' energy follows this one's weight
    Real signal_speed, most_steps_per_tau;
  };

  float box;
  View<const SourceMotion> motions;
  View<const SourceState> states;
  IndexList slots;  // of this rank's sources
  GasView gas;
  SphScheme scheme;
  float hubble_rate;  // a^2 H
  View<float>
      wake_rates;  // by origin: the steps per tau that an inactive particle is asked to take
  View<uint32_t> work;

  WEFT_HD ForceSource source(uint32_t origin) const { return {motions[origin], states[origin]}; }

  WEFT_HD Target<float> begin(uint32_t origin) const {
    const ForceSource own = source(origin);
    const float inverse = own.inverse_radius;
    return {own.radius,
            inverse,
            scheme.kernel.norm * inverse * inverse * inverse * inverse,
            own.velocity,
            own.mass,
            own.weight,
            own.pressure_term,
            own.radius_term,
            own.density,
            own.sound_speed,
            own.viscosity,
            magnitude(own.steps_per_tau)};
  }

  template <class Real>
  WEFT_HD void add(Totals<Real>& totals, const Target<Real>& target, const Vec3<Real>& offset,
                   const ForceSource& source, uint32_t origin) const {
    if (source.mass == 0) return;
    const auto [r, inverse_r] = distance_of(offset);
    const float source_inverse = source.inverse_radius;
    const float source_scale =
        scheme.kernel.norm * source_inverse * source_inverse * source_inverse;
    const auto theirs = scheme.kernel(r * source_inverse);
    const Real own_slope = scheme.kernel(r * target.inverse_radius).slope * target.slope_scale;
    const Real their_slope = theirs.slope * (source_scale * source_inverse);
    totals.others_stiffness += theirs.value * (source_scale * source.pressure_term);

    // Monaghan's (1997) viscosity, on pairs that approach in physical space.
    const Real parting =
        dot(relative(source.velocity, target.velocity), offset) * inverse_r + hubble_rate * r;
    const Real closing = larger(-parting, Real{});
    const Real signal_speed = target.sound_speed + source.sound_speed + 3 * closing;
    const Real mean_density = 0.5F * (target.density + source.density);
    const Real coupling =
        quotient((own_slope + their_slope) * target.mass * (0.5F * source.mass), mean_density);
    const Real viscous =
        0.25F * (target.viscosity + source.viscosity) * signal_speed * closing * coupling;

    const Real push = target.pressure_term * (source.weight - target.radius_term) * own_slope +
                      source.pressure_term * (target.weight - source.radius_term) * their_slope +
                      viscous;
    totals.force += offset * (push * inverse_r);
    totals.power -= 0.5F * viscous * closing;
    if (scheme.conduction > 0)
      totals.power += coupling * conducted(target, source, parting, mean_density);

    const auto in_range = r < larger(target.radius, splat<Real>(source.radius));
    const Real signal = in_range ? signal_speed : Real{};
    totals.signal_speed = larger(totals.signal_speed, signal);
    if (scheme.limits_steps)
      limit_steps(totals, target, source, origin, in_range & (target.mass > 0),
                  source_inverse * (target.mass > 0 ? signal : Real{}));
  }

  // Price (2008, J. Comput. Phys. 227, 10040).
  template <class Real>
  WEFT_HD Real conducted(const Target<Real>& target, const ForceSource& source, Real parting,
                         Real mean_density) const {
    const Real own = target.sound_speed * target.sound_speed * (1 / kGamma);
    const float theirs = source.sound_speed * source.sound_speed * (1 / kGamma);
    const Real jump =
        quotient(magnitude(own * target.density - theirs * source.density), mean_density);
    const Real speed =
        scheme.conducts_by_flow ? magnitude(parting) : jump * inverse_sqrt(jump + 1e-30F);
    return scheme.conduction * (1 / (kGamma - 1)) * speed * (own - theirs);
  }

  // An inactive source is woken if its step is far longer than the target's, or than the pair's own
  // Courant step.
  template <class Real, class Mask>
  WEFT_HD void limit_steps(Totals<Real>& totals, const Target<Real>& target,
                           const ForceSource& source, uint32_t origin, Mask in_range,
                           Real crossing_rate) const {
    totals.most_steps_per_tau =
        larger(totals.most_steps_per_tau,
               in_range ? splat<Real>(magnitude(source.steps_per_tau)) : Real{});
    if (!(source.steps_per_tau > 0)) return;
    const Real courant = crossing_rate * scheme.steps_per_crossing;
    const Real ratio = in_range ? target.steps_per_tau * (0.99F / kStepRatio) : Real{};
    if (!any_lane(larger(0.5F * courant, ratio) > source.steps_per_tau)) return;
    // Only the lanes that ask count, so that the result does not depend on who shares a pack.
    const Real asked =
        larger(0.5F * courant, ratio) > source.steps_per_tau ? larger(courant, ratio) : Real{};
    atomic_raise(wake_rates[origin], largest_lane(asked));
  }

  WEFT_HD bool finish(uint32_t origin, const Target<float>& target, const Totals<float>& totals,
                      uint32_t source_count) const {
    const uint32_t slot = slots[origin];
    add_work(work[gas.row[slot]], source_count);
    const Smoothing smoothing = gas.smoothing[slot];
    if (target.mass == 0) {
      // Decoupled gas takes steps only to notice when it has left the dense gas.
      gas.rates[slot] = {
          {}, 0, 0, totals.signal_speed / (4 * target.radius) * scheme.steps_per_crossing};
      return true;
    }
    const float entropy = gas.entropy_now(slot);
    // The change of the whole thermal energy with this particle's entropy, over its mass. Dividing
    // the heat by that conserves energy even where pressure-entropy SPH shares it with neighbours.
    const float own_stiffness = specific_energy(entropy, smoothing) / entropy;
    const float stiffness =
        scheme.pressure_entropy ? own_stiffness + totals.others_stiffness : kGamma * own_stiffness;
    const float floor = smoothing.from_others;
    const Vec3f acceleration = totals.force * (1 / target.mass);

    const float courant = totals.signal_speed / target.radius * scheme.steps_per_crossing;
    const float compression = magnitude(smoothing.divergence) / 3;
    const float pushed = std::sqrt(norm(acceleration) / target.radius);
    const float needed =
        larger(larger(courant, 2 * scheme.steps_per_crossing * larger(compression, pushed)),
               totals.most_steps_per_tau * (0.99F / kStepRatio));
    const float heating =
        totals.power / (target.mass * stiffness) * kGamma * std::pow(entropy + floor, kGamma - 1);
    // A sum, so that a NaN anywhere shows in the step.
    gas.rates[slot] = {acceleration, floor, heating, needed + 0 * (heating + pushed)};
    return true;
  }
};

struct RaiseWakeRates {
  IndexList sources;
  View<const float> asked;
  View<float> wake_rates;

  WEFT_HD void operator()(size_t i) const {
    if (asked[i] > 0) atomic_raise(wake_rates[sources[i]], asked[i]);
  }
};

}  // namespace weft
