#pragma once

#include "libgadget/cosmology/cosmology.h"

namespace weft {

// The matter transfer function without acoustic oscillations, at k in h/Mpc: equations 26 and 28
// to 31 of Eisenstein & Hu 1998 (ApJ 496, 605).
double eisenstein_hu_transfer(const Cosmology& cosmology, double k);

}  // namespace weft
