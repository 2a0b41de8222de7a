#include "libgenic/linear_spectrum.h"

#include <gsl/gsl_sf_bessel.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "libgadget/core/error.h"
#include "libgenic/eisenstein_hu.h"
#include "libgenic/tabulated_spectrum.h"

namespace weft {
namespace {

using enum ParamType;

constexpr ParamSpec kParameters[] = {
    {"WhichSpectrum", integer, "2", "",
     "1 takes the built-in Eisenstein-Hu fit, which needs Sigma8; 2 takes FileWithInputSpectrum.",
     ParamRange::between(1, 2)},
    {"FileWithInputSpectrum", text, "", "",
     "Linear matter spectrum from CLASS or CAMB: columns of k in h/Mpc and P in (Mpc/h)^3."},
    {"Sigma8", real, kAutomatic, "",
     "Rescale the spectrum to this linear rms density in spheres of 8 Mpc/h at z = 0. Unset or 0 "
     "keeps the table's amplitude.",
     kNotNegative},
    {"InputPowerRedshift", real, kAutomatic, "",
     "Redshift for which the table was computed. Unset means the starting redshift.", kNotNegative},
    {"PrimordialIndex", real, "0.971", "", "Primordial slope n_s of the Eisenstein-Hu spectrum.",
     ParamRange::between(-2, 4)},
};

// Modes outside the first range change sigma8 by about 1e-4; outside the second, by nothing.
constexpr WavenumberRange kLeastForSigma8{5e-3, 2};
constexpr WavenumberRange kAmpleForSigma8{1e-6, 1e2};

LinearSpectrum scaled(LinearSpectrum spectrum, double amplitude) {
  return [spectrum = std::move(spectrum), amplitude](double k) {
    return amplitude * amplitude * spectrum(k);
  };
}

bool has_sigma8(const Params& params) {
  return params.given("Sigma8") && params.real("Sigma8") > 0;
}

LinearSpectrum normalised(Params& params, const LinearSpectrum& shape, WavenumberRange range,
                          double growth) {
  params.mark_without_effect("InputPowerRedshift");
  const double unscaled = sigma8(shape, range);
  if (unscaled == 0) params.refuse("Sigma8", "the spectrum has no power to rescale");
  return scaled(shape, growth * params.real("Sigma8") / unscaled);
}

LinearSpectrum from_fit(Params& params, const Background& background, double a) {
  const Cosmology& cosmology = background.cosmology();
  if (!has_sigma8(params)) params.refuse("Sigma8", "required with WhichSpectrum = 1");
  if (cosmology.cmb_temperature == 0) {
    params.refuse("CMBTemperature", "must be positive with WhichSpectrum = 1");
  }
  params.mark_without_effect("FileWithInputSpectrum");
  const auto shape = [cosmology, slope = params.real("PrimordialIndex")](double k) {
    return std::pow(k, slope) * std::pow(eisenstein_hu_transfer(cosmology, k), 2);
  };
  if (!std::isfinite(sigma8(shape, kAmpleForSigma8))) {
    params.refuse("OmegaBaryon", "is too large a part of Omega0 for the Eisenstein-Hu fit");
  }
  return normalised(params, shape, kAmpleForSigma8, background.growth(a));
}

TabulatedSpectrum read_table(const Params& params, WavenumberRange needed) {
  const std::string& path = params.text("FileWithInputSpectrum");
  if (path.empty()) {
    params.refuse("FileWithInputSpectrum",
                  "required, unless WhichSpectrum = 1 selects the built-in spectrum");
  }
  try {
    TabulatedSpectrum table(TextTable::read(path));
    table.wavenumbers().require_range(needed, "the mesh of BoxSize and Nmesh");
    if (has_sigma8(params)) {
      table.wavenumbers().require_range(kLeastForSigma8, "Sigma8");
    }
    return table;
  } catch (const InputError& error) {
    params.refuse("FileWithInputSpectrum", error.what());
  }
}

LinearSpectrum from_table(Params& params, const Background& background, double a,
                          WavenumberRange needed) {
  params.mark_without_effect("PrimordialIndex");
  TabulatedSpectrum table = read_table(params, needed);
  if (has_sigma8(params)) {
    const WavenumberRange range{std::max(table.wavenumbers().range().low, kAmpleForSigma8.low),
                                std::min(table.wavenumbers().range().high, kAmpleForSigma8.high)};
    return normalised(params, table, range, background.growth(a));
  }
  if (!params.given("InputPowerRedshift")) return table;
  const double a_table = 1 / (1 + params.real("InputPowerRedshift"));
  return scaled(table, background.growth(a) / background.growth(a_table));
}

}  // namespace

ParamTable spectrum_parameters() { return kParameters; }

LinearSpectrum make_linear_spectrum(Params& params, const Background& background, double a,
                                    WavenumberRange needed) {
  return params.integer("WhichSpectrum") == 1 ? from_fit(params, background, a)
                                              : from_table(params, background, a, needed);
}

double sigma8(const LinearSpectrum& spectrum, WavenumberRange range) {
  // Midpoints in ln k, dense enough for the window's oscillations wherever they count.
  constexpr int kSteps = 1 << 14;
  const double step = std::log(range.high / range.low) / kSteps;
  double sum = 0;
  for (int i = 0; i < kSteps; ++i) {
    const double k = range.low * std::exp((i + 0.5) * step);
    const double window = 3 * gsl_sf_bessel_j1(8 * k) / (8 * k);
    sum += k * k * k * spectrum(k) * window * window;
  }
  return std::sqrt(sum * step / (2 * std::numbers::pi * std::numbers::pi));
}

}  // namespace weft
