#include "libgadget/cosmology/cosmology.h"

namespace weft {

StoredCosmology to_stored(const Cosmology& cosmology) {
  return {.omega_matter = cosmology.omega_matter,
          .omega_baryon = cosmology.omega_baryon,
          .omega_lambda = cosmology.omega_lambda,
          .omega_fluid = cosmology.omega_fluid,
          .w0 = cosmology.w0,
          .wa = cosmology.wa,
          .omega_ur = cosmology.omega_ur,
          .hubble_param = cosmology.hubble_param,
          .cmb_temperature = cosmology.cmb_temperature,
          .radiation_on = cosmology.radiation_on,
          .class_radiation = cosmology.class_radiation,
          .mass_nu_e = cosmology.neutrino_masses[0],
          .mass_nu_mu = cosmology.neutrino_masses[1],
          .mass_nu_tau = cosmology.neutrino_masses[2]};
}

}  // namespace weft
