#include "libgadget/physics/fof/settings.h"

#include "libgadget/physics/fof/cell_view.h"

namespace weft {

ParamTable fof_parameters() {
  static constexpr ParamSpec kTable[] = {
      changeable(
          {"SnapshotWithFOF", ParamType::flag, "0", "",
           "Write a group catalogue with each snapshot, and store the snapshot in group order."}),
      changeable({"FOFHaloLinkingLength", ParamType::real, "0.2", "mean spacings",
                  "Primary particles no further apart than this are in one group.", kPositive}),
      changeable({"FOFHaloMinLength", ParamType::integer, "32", "",
                  "Fewest members of a group, all types together.", ParamRange::between(1, 1e9)}),
      changeable({"FOFPrimaryLinkTypes", ParamType::integer, "2", "",
                  "Sum of 2^type over the types that are linked; 2 is dark matter.",
                  ParamRange::between(1, 63)}),
      changeable(
          {"FOFSecondaryLinkTypes", ParamType::integer, "49", "",
           "The same for the types that join their nearest primary particle within four linking "
           "lengths; 49 is gas, stars and black holes.",
           ParamRange::between(0, 63)}),
      changeable({"FOFSaveParticles", ParamType::flag, "1", "",
                  "List the members' IDs in the catalogue."}),
      accepted("FOFFileBase", ParamType::text),
  };
  return kTable;
}

fof::Settings fof::read_settings(const Params& params, const Universe& universe) {
  const double in_boxes =
      params.real("FOFHaloLinkingLength") * universe.mean_spacing() / universe.box;
  if (in_boxes * (kFewestBlocks + 1) > 1 || in_boxes * kMostBlocks < 1) {
    params.refuse("FOFHaloLinkingLength",
                  fmt::format("makes {:.3g} box lengths, but must make from 1/{} to 1/{}", in_boxes,
                              kMostBlocks, kFewestBlocks + 1));
  }
  const auto primary_types = static_cast<uint32_t>(params.integer("FOFPrimaryLinkTypes"));
  return {.linking_length = in_boxes * kQuantaPerBox,
          .primary_types = primary_types,
          .secondary_types =
              static_cast<uint32_t>(params.integer("FOFSecondaryLinkTypes")) & ~primary_types,
          .least_members = static_cast<uint32_t>(params.integer("FOFHaloMinLength")),
          .lists_members = params.flag("FOFSaveParticles")};
}

}  // namespace weft
