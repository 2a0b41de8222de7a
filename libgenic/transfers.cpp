#include "libgenic/transfers.h"

#include "libgadget/core/error.h"

namespace weft {
namespace {

using enum ParamType;

constexpr ParamSpec kParameters[] = {
    {"DifferentTransferFunctions", flag, kAutomatic, "",
     "Give each species its own density transfer function, and not that of all matter. Unset means "
     "1, except for the built-in spectrum with neither a transfer table nor massive neutrinos."},
    {"ScaleDepVelocity", flag, kAutomatic, "",
     "Take velocities from the transfer table, and not from the growth rate. Unset follows "
     "DifferentTransferFunctions."},
    {"FileWithTransferFunction", text, "", "",
     "Transfer functions from CLASS or CAMB at the starting redshift."},
};

}  // namespace

ParamTable transfer_parameters() { return kParameters; }

bool components_differ(Params& params, const Cosmology& cosmology) {
  if (!params.given("DifferentTransferFunctions")) {
    params.resolve("DifferentTransferFunctions",
                   params.integer("WhichSpectrum") == 2 ||
                       !params.text("FileWithTransferFunction").empty() ||
                       cosmology.has_massive_neutrinos());
  }
  return params.flag("DifferentTransferFunctions");
}

std::map<Component, Transfer> read_transfers(Params& params, const Background& background, double a,
                                             WavenumberRange needed,
                                             const std::set<Component>& components) {
  const bool differ = params.flag("DifferentTransferFunctions");
  if (!params.given("ScaleDepVelocity")) params.resolve("ScaleDepVelocity", differ);
  const bool with_velocities = params.flag("ScaleDepVelocity");
  if (!differ && !with_velocities) {
    params.mark_without_effect("FileWithTransferFunction");
    return {{Component::all, {}}};
  }
  const std::string& path = params.text("FileWithTransferFunction");
  if (path.empty()) {
    params.refuse(
        "FileWithTransferFunction",
        differ ? "required; set DifferentTransferFunctions = 0 to use the matter spectrum alone"
               : "required with ScaleDepVelocity = 1");
  }
  try {
    const TransferTable table(TextTable::read(path), background, a);
    table.wavenumbers().require_range(needed, "the mesh of BoxSize and Nmesh");
    std::map<Component, Transfer> transfers;
    for (const Component component : components) {
      transfers[component].density = table.density(component);
      if (with_velocities) transfers[component].velocity = table.velocity(component);
    }
    return transfers;
  } catch (const InputError& error) {
    params.refuse("FileWithTransferFunction", error.what());
  }
}

}  // namespace weft
