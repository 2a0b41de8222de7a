#include "libgadget/device/launch.cuh"
#include "libgadget/physics/blackholes/environment_kernels.h"
#include "libgadget/physics/blackholes/feedback_kernels.h"
#include "libgadget/physics/blackholes/seeding_kernels.h"
#include "libgadget/physics/blackholes/state_kernels.h"

namespace weft {

using namespace holes;

WEFT_REDUCE(TakeInitialHoles);
WEFT_FOR_EACH(ListRadii);
WEFT_REDUCE(SumHoles);

WEFT_FOR_EACH(ListDepths);
WEFT_FOR_EACH(fof::OverChunks<SurveyGroups>);
WEFT_FOR_EACH(FlagParents);
WEFT_FOR_EACH(ConvertParents);
WEFT_FOR_EACH(StartSeeds);

WEFT_FOR_EACH(DescribeVisitors);
WEFT_PAIR_SUM(SumContacts);
WEFT_FOR_EACH(Accrete);
WEFT_PAIR_VISIT(ActOnNeighbours);
WEFT_PAIR_SUM(SumPrey);
WEFT_FOR_EACH(Digest);
WEFT_PAIR_VISIT(RemovePrey);

WEFT_PAIR_SUM(SumEnvironment);
WEFT_FOR_EACH(TakeEnvironment);
WEFT_REDUCE(Reposition);
WEFT_FOR_EACH(TakeDarkDispersions);

}  // namespace weft
