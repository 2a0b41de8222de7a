#pragma once

#include "libgadget/cosmology/cosmology.h"

// The densities of relic photons and neutrinos, all over today's critical density.
namespace weft {

double photon_density_today(const Cosmology& cosmology);

// kT in eV.
double neutrino_temperature_today(const Cosmology& cosmology);

// Of one neutrino and its antiparticle, kinetic energy included; the mass is in eV.
double neutrino_density(const Cosmology& cosmology, double mass, double a);
// Of all three.
double neutrino_density(const Cosmology& cosmology, double a);

// The neutrinos' part of Omega0: as in MP-Gadget, all three if any has a mass.
double omega_neutrino(const Cosmology& cosmology);
// The rest of Omega0: cold dark matter and baryons.
double omega_cold(const Cosmology& cosmology);

}  // namespace weft
