#include "libgadget/physics/fof/labels.h"

#include <optional>

#include "libgadget/domain/ghosts.h"
#include "libgadget/particles/kernels.h"
#include "libgadget/physics/fof/cell_list.h"
#include "libgadget/physics/fof/label_kernels.h"
#include "libgadget/physics/fof/lists.h"

namespace weft::fof {
namespace {

// Of a secondary particle, in linking lengths.
constexpr uint64_t kReach = 4;

CellList sort_into_cells(Device& device, const ParticleView& primaries, const Ghosts& ghosts,
                         double least_side) {
  Buffer<Position> ghost_position(device, ghosts.size());
  ghosts.import(RecordLayout::of(primaries.position), RecordLayout::of(ghost_position.view()));
  return {device, {primaries.active, primaries.position, ghost_position.view()}, least_side};
}

// Each round carries the lowest label of a group across one more boundary between ranks.
void agree_across_ranks(Context& context, const Ghosts& ghosts, const LinkedSets& linked) {
  Device& device = context.device;
  const size_t cell_count = linked.cells.starts.size();
  Buffer<uint64_t> home_labels(device, ghosts.size());
  while (true) {
    ghosts.import(RecordLayout::of(linked.labels), RecordLayout::of(home_labels.view()));
    const uint64_t fell = device.reduce(cell_count, AdoptLowerLabels{linked, home_labels.view()});
    if (context.comm.max(fell) == 0) break;
    if (fell > 0) device.for_each(cell_count, FollowLeader{linked});
  }
  // A ghost that is linked to none of this rank's particles has kept a label of its own.
  device.copy(linked.labels.subview(linked.labels.size() - ghosts.size(), ghosts.size()),
              home_labels.view());
}

}  // namespace

Buffer<uint64_t> label_particles(Context& context, const Domain& domain,
                                 const ParticleView& particles, const Settings& settings) {
  Device& device = context.device;
  const Phase phase(device, "group labels");
  const double length = settings.linking_length;
  const bool has_secondaries =
      context.comm.max<uint64_t>(
          rows_of_types(device, particles, settings.secondary_types).size()) > 0;
  Buffer<uint32_t> rows = rows_of_types(device, particles, settings.primary_types);
  ParticleView primaries = particles;
  primaries.active = rows.view();
  const Ghosts ghosts(context, domain, primaries, has_secondaries ? kReach * length : length);
  std::optional<CellList> cells = sort_into_cells(device, primaries, ghosts, length);
  rows = {};

  Buffer<uint32_t> parents(device, cells->size());
  const UnionFind sets{parents.view()};
  device.for_each(cells->size(), CountUp{parents.view()});
  device.for_each(cells->size(),
                  LinkCells{cells->view(), static_cast<uint64_t>(length * length), sets});
  if (!has_secondaries) cells->end_searches();

  Buffer<uint64_t> labels(device, narrow<uint32_t>(particles.tag.size() + ghosts.size()));
  device.fill_bytes(labels.view().data(), 0xff, labels.size() * sizeof(kNoLabel));
  const LinkedSets linked{cells->view(), sets, labels.view()};
  device.for_each(cells->size(), LabelByLeader{linked, static_cast<uint64_t>(context.comm.rank())});
  if (context.comm.size() > 1) agree_across_ranks(context, ghosts, linked);
  if (!has_secondaries) return labels;

  parents = {};
  const Buffer<uint32_t> secondaries = rows_of_types(device, particles, settings.secondary_types);
  const auto whole_length = static_cast<uint64_t>(length);
  const uint64_t close = whole_length * whole_length / 4;
  const auto attach = [&](uint64_t reach_squared) {
    device.for_each(secondaries.size(),
                    AttachToNearest{cells->view(), reach_squared, close, secondaries.view(),
                                    particles.position, labels.view()});
  };
  attach(close);
  // The others lie where primaries are sparse, and would search scores of empty rows of such cells.
  cells.reset();
  rows = rows_of_types(device, particles, settings.primary_types);
  primaries.active = rows.view();
  cells = sort_into_cells(device, primaries, ghosts, kReach * length);
  attach(kReach * kReach * whole_length * whole_length);
  return labels;
}

}  // namespace weft::fof
