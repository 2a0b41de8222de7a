#include "libgadget/cosmology/background.h"

#include <fmt/format.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

#include <algorithm>
#include <array>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <memory>

#include "libgadget/core/error.h"
#include "libgadget/cosmology/relics.h"

namespace weft {
namespace {

// Early enough that only matter and radiation count.
constexpr double kEarliestA = 1e-5;

double massless_density(const Cosmology& cosmology) {
  if (!cosmology.radiation_on) return cosmology.omega_ur;
  return cosmology.omega_ur + photon_density_today(cosmology) +
         (cosmology.has_massive_neutrinos() ? 0 : neutrino_density(cosmology, 1));
}

// The integral of f(a) dln a.
template <class Function>
double integrate_over_log_a(double begin, double length, Function f) {
  constexpr double kWidestPanel = 0.25;
  const int panels = std::max(1, static_cast<int>(std::ceil(std::abs(length) / kWidestPanel)));
  const double half_width = 0.5 * length / panels;
  double sum = 0;
  for (int panel = 0; panel < panels; ++panel) {
    sum += boost::math::quadrature::gauss<double, 7>::integrate(
        [&](double x) { return f(std::exp(begin + (2 * panel + 1 + x) * half_width)); });
  }
  return sum * half_width;
}

}  // namespace

Background::Background(const Cosmology& cosmology, const Units& units, double a_end)
    : cosmology_(cosmology),
      hubble_today_(units.hubble()),
      omega_cold_(omega_cold(cosmology)),
      omega_radiation_(massless_density(cosmology)),
      omega_curvature_(1 - cosmology.omega_matter - cosmology.omega_lambda - cosmology.omega_fluid -
                       (cosmology.class_radiation ? omega_radiation_ : 0)) {
  require_expansion(std::max(a_end, 1.0));
  amplitude_today_ = growing_mode(1).amplitude;
}

double Background::hubble_ratio_squared(double a) const {
  const Cosmology& c = cosmology_;
  const double x = 1 / a;
  double sum =
      c.omega_lambda + x * x * (omega_curvature_ + x * (omega_cold_ + x * omega_radiation_));
  if (c.omega_fluid != 0) {
    sum += c.omega_fluid * std::exp(-3 * ((1 + c.w0 + c.wa) * std::log(a) + c.wa * (1 - a)));
  }
  if (c.has_massive_neutrinos()) sum += neutrino_density(c, a);
  return sum;
}

void Background::require_expansion(double a_end) const {
  constexpr int kSamples = 4096;
  for (int i = 0; i <= kSamples; ++i) {
    const double a = a_end * std::pow(kEarliestA / a_end, 1 - static_cast<double>(i) / kSamples);
    const double squared = hubble_ratio_squared(a);
    if (squared > 0 && std::isfinite(squared)) continue;
    throw InputError(fmt::format(
        "Omega0 = {}, OmegaLambda = {} and Omega_fld = {} (w0_fld = {}, wa_fld = {}) give no "
        "expanding universe: (H/H0)^2 is {:.3g} at a = {:.4g}",
        cosmology_.omega_matter, cosmology_.omega_lambda, cosmology_.omega_fluid, cosmology_.w0,
        cosmology_.wa, squared, a));
  }
}

double Background::hubble(double a) const {
  return hubble_today_ * std::sqrt(hubble_ratio_squared(a));
}

// With E = H/H0, the state is D and F = a^2 E dD/dln a, as functions of ln a, and then the
// same of D2, whose source is D2 - D^2 (Bouchet et al. 1995).
Background::GrowingMode Background::growing_mode(double a) const {
  const auto derivatives = [](double log_a, const double* state, double* slope, void* self) -> int {
    const auto& background = *static_cast<const Background*>(self);
    const double now = std::exp(log_a);
    const double e = std::sqrt(background.hubble_ratio_squared(now));
    const double pull = 1.5 * background.omega_cold_ / (now * e);
    slope[0] = state[1] / (now * now * e);
    slope[1] = pull * state[0];
    slope[2] = state[3] / (now * now * e);
    slope[3] = pull * (state[2] - state[0] * state[0]);
    return std::isfinite(slope[0]) ? GSL_SUCCESS : GSL_EBADFUNC;
  };
  const auto a2_e = [&](double at) { return at * at * std::sqrt(hubble_ratio_squared(at)); };

  // Meszaros's solution for matter and radiation.
  const double a_start = std::min(a, kEarliestA);
  const double matter_term = 1.5 * omega_cold_ * a_start;
  const double neutrinos =
      cosmology_.has_massive_neutrinos() ? neutrino_density(cosmology_, a_start) : 0;
  const double d = omega_radiation_ + neutrinos * std::pow(a_start, 4) + matter_term;
  const double f = a2_e(a_start) * matter_term;
  std::array state{d, f, -3.0 / 7 * d * d, -6.0 / 7 * d * f};

  const gsl_odeiv2_system system{derivatives, nullptr, state.size(), const_cast<Background*>(this)};
  const std::unique_ptr<gsl_odeiv2_driver, decltype(&gsl_odeiv2_driver_free)> driver(
      gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rk8pd, 0.1, 0, 1e-12),
      gsl_odeiv2_driver_free);
  double log_a = std::log(a_start);
  if (gsl_odeiv2_driver_apply(driver.get(), &log_a, std::log(a), state.data()) != GSL_SUCCESS) {
    throw InputError(fmt::format("this cosmology has no linear growth factor at a = {}", a));
  }
  return {state[0],
          state[1] / (a2_e(a) * state[0]),
          {state[2] / (state[0] * state[0]), state[3] / (a2_e(a) * state[2])}};
}

double Background::growth(double a) const { return growing_mode(a).amplitude / amplitude_today_; }

double Background::growth_rate(double a) const { return growing_mode(a).rate; }

Background::SecondOrder Background::second_order_growth(double a) const {
  return growing_mode(a).second_order;
}

double Background::drift_factor(double log_a_begin, double log_a_length) const {
  return integrate_over_log_a(log_a_begin, log_a_length,
                              [this](double a) { return 1 / (a * a * hubble(a)); });
}

double Background::kick_factor(double log_a_begin, double log_a_length) const {
  return integrate_over_log_a(log_a_begin, log_a_length,
                              [this](double a) { return 1 / (a * hubble(a)); });
}

}  // namespace weft
