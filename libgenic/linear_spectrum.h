#pragma once

#include "libgadget/cosmology/background.h"
#include "libgadget/params/params.h"
#include "libgenic/wavenumbers.h"

namespace weft {

// P(k) in (Mpc/h)^3 at k in h/Mpc.
using LinearSpectrum = FunctionOfK;

ParamTable spectrum_parameters();

// The matter spectrum that the parameters ask for, at scale factor `a`, valid over `needed`.
LinearSpectrum make_linear_spectrum(Params& params, const Background& background, double a,
                                    WavenumberRange needed);

// The rms density contrast in spheres of 8 Mpc/h, from the modes in `range`.
double sigma8(const LinearSpectrum& spectrum, WavenumberRange range);

}  // namespace weft
