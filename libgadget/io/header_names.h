#pragma once

#include <optional>

#include "libgadget/core/units.h"
#include "libgadget/cosmology/cosmology.h"

// The numbers that have one name in headers and in parameter files.
namespace weft {

template <class Struct, class Value>
struct NamedMember {
  const char* name;
  Value Struct::*member;
};

inline constexpr const char* kLengthUnit = "UnitLength_in_cm";

inline constexpr NamedMember<Units, double> kUnitNames[] = {
    {kLengthUnit, &Units::length_cm},
    {"UnitMass_in_g", &Units::mass_g},
    {"UnitVelocity_in_cm_per_s", &Units::velocity_cm_s}};

inline constexpr NamedMember<StoredCosmology, std::optional<double>> kCosmologyNumbers[] = {
    {"Omega0", &StoredCosmology::omega_matter},
    {"OmegaBaryon", &StoredCosmology::omega_baryon},
    {"OmegaLambda", &StoredCosmology::omega_lambda},
    {"Omega_fld", &StoredCosmology::omega_fluid},
    {"w0_fld", &StoredCosmology::w0},
    {"wa_fld", &StoredCosmology::wa},
    {"Omega_ur", &StoredCosmology::omega_ur},
    {"HubbleParam", &StoredCosmology::hubble_param},
    {"CMBTemperature", &StoredCosmology::cmb_temperature},
    {"MNue", &StoredCosmology::mass_nu_e},
    {"MNum", &StoredCosmology::mass_nu_mu},
    {"MNut", &StoredCosmology::mass_nu_tau}};

inline constexpr NamedMember<StoredCosmology, std::optional<bool>> kCosmologyFlags[] = {
    {"RadiationOn", &StoredCosmology::radiation_on},
    {"CLASS_Radiation", &StoredCosmology::class_radiation}};

}  // namespace weft
