#include "libgadget/device/launch.cuh"
#include "libgadget/physics/fof/galaxy_kernels.h"
#include "libgadget/physics/fof/moment_kernels.h"
#include "libgadget/physics/fof/profile_kernels.h"

namespace weft {

using namespace fof;

WEFT_FOR_EACH(FlagTypes);
WEFT_FOR_EACH(FlagRunStarts);
WEFT_FOR_EACH(KeySites);
WEFT_FOR_EACH(GatherSites);

WEFT_FOR_EACH(LinkCells);
WEFT_FOR_EACH(LabelByLeader);
WEFT_REDUCE(AdoptLowerLabels);
WEFT_FOR_EACH(FollowLeader);
WEFT_FOR_EACH(AttachToNearest);

WEFT_FOR_EACH(FlagForeignLabels);
WEFT_FOR_EACH(PackGuests);
WEFT_FOR_EACH(CountByLabel);
WEFT_FOR_EACH(KeepLargeCounts);
WEFT_FOR_EACH(FlagMembers);
WEFT_REDUCE(KeyById);
WEFT_FOR_EACH(KeyByGroupAndType);
WEFT_FOR_EACH(OverElements<PlaceMembers>);
WEFT_FOR_EACH(OverElements<KeyByEarlierGroup>);

WEFT_FOR_EACH(OverChunks<SumDirections>);
WEFT_FOR_EACH(OverElements<EstimatePotential>);
WEFT_FOR_EACH(OverChunks<SumMoments>);
WEFT_FOR_EACH(PackGalaxyParts);
WEFT_FOR_EACH(OverChunks<SumGalaxyParts>);

WEFT_FOR_EACH(OverElements<ListMemberShells>);
WEFT_FOR_EACH(OverElements<ListSphereShells>);
WEFT_FOR_EACH(OverChunks<SumShellMasses>);
WEFT_FOR_EACH(OverChunks<FindCircularPeak>);
WEFT_FOR_EACH(OverChunks<FindCrossings>);

}  // namespace weft
