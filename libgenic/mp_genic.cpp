#include "libgenic/mp_genic.h"

#include <fmt/format.h>

namespace weft {
namespace {

using enum ParamType;

// clang-format off
constexpr ParamSpec kNames[] = {
    // MP-GenIC's memory, files and CLASS script
    accepted("MaxMemSizePerNode", real), accepted("ShowBacktrace", flag),
    accepted("NumPartPerFile", integer), accepted("NumWriters", integer),
    accepted("UsePeculiarVelocity", flag), accepted("SavePrePos", flag),
    accepted("PrimordialAmp", real), accepted("PrimordialRunning", real),
    // Gas, glass and transfer functions
    accepted("MakeGlassGas", flag),
    accepted("MakeGlassCDM", flag), {"DifferentTransferFunctions", flag, kAutomatic, "", "0 gives all species the matter spectrum."},
    accepted("ScaleDepVelocity", flag), accepted("FileWithTransferFunction", text),
    // Neutrinos and warm dark matter
    accepted("NgridNu", integer), accepted("Max_nuvel", real), accepted("MWDM_therm", real),
};
// clang-format on

}  // namespace

ParamTable mp_genic_parameters() { return kNames; }

void refuse_missing_ic_physics(const Params& params) {
  const auto refuse = [&](std::string_view name, std::string_view physics) {
    params.refuse(name,
                  fmt::format("`weft ic` has no {} yet; set {} = 0 to go without", physics, name));
  };
  const auto refuse_if_on = [&](std::string_view name, std::string_view physics) {
    if (params.given(name) && params.flag(name)) refuse(name, physics);
  };
  const auto refuse_mass = [&](std::string_view name, std::string_view physics) {
    if (params.given(name) && params.real(name) != 0) refuse(name, physics);
  };

  if (params.flag("ProduceGas")) refuse_if_on("MakeGlassGas", "glass");
  refuse_if_on("MakeGlassCDM", "glass");
  refuse_mass("MWDM_therm", "thermal velocities");
  for (const std::string_view name : {"MNue", "MNum", "MNut"})
    refuse_mass(name, "massive neutrinos");
  if (params.given("NgridNu") && params.integer("NgridNu") != 0)
    refuse("NgridNu", "neutrino particles");
  refuse_if_on("DifferentTransferFunctions", "transfer functions by species");
  refuse_if_on("ScaleDepVelocity", "velocity transfer functions");

  // Going on without them would quietly give another universe than MP-GenIC's.
  const bool could_use_transfers =
      params.integer("WhichSpectrum") == 2 || params.given("FileWithTransferFunction");
  if (could_use_transfers && !params.given("DifferentTransferFunctions")) {
    params.refuse("DifferentTransferFunctions",
                  "is 1 unless set, but `weft ic` cannot read a FileWithTransferFunction yet; set "
                  "DifferentTransferFunctions = 0 to use the matter spectrum alone");
  }
}

}  // namespace weft
