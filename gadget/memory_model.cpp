#include "gadget/memory_model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "gadget/modules.h"
#include "libgadget/comm/transport.h"
#include "libgadget/core/error.h"
#include "libgadget/io/host.h"
#include "libgadget/io/piece_plan.h"
#include "libgadget/mesh/pencils.h"
#include "libgadget/physics/gravity/settings.h"

namespace weft {
namespace {

// The model errs by less than this, so a run is refused only if it surely cannot fit.
constexpr double kLeastShareOfPrediction = 0.9;
constexpr int kMostRanks = 1 << 20;
constexpr double kMostRankParticles = std::numeric_limits<int32_t>::max();

double count_all(const SnapshotHeader& header) {
  return static_cast<double>(header.particle_count());
}

double mesh_side(const Params& params, const SnapshotHeader& header) {
  if (params.given("Nmesh")) return static_cast<double>(params.integer("Nmesh"));
  return automatic_mesh_size(header.spacing_count());
}

// cuFFT then needs a work area twice as large as the mesh.
bool has_large_prime(double side) {
  constexpr int kLargestDirectPrime = 127;
  auto rest = static_cast<int>(side);
  for (int factor = 2; factor <= kLargestDirectPrime; ++factor) {
    while (rest > 1 && rest % factor == 0) rest /= factor;
  }
  return rest > 1;
}

// The least that any rank may take: its even part of what it shares, and what it holds already.
struct Room {
  double device;
  double of_node;
  double addresses;
  uint64_t ranks_on_node;
};

Room find_room(Context& context) {
  const Communicator& comm = context.comm;
  const auto count_sharing = [&](const std::string& name) {
    const size_t own = std::hash<std::string>()(name);
    return static_cast<uint64_t>(std::ranges::count(comm.all_gather(own), own));
  };
  const auto card = context.device.free_memory();
  const uint64_t on_card = count_sharing(card ? card->owner : "");
  const uint64_t on_node = count_sharing(host_name());
  const uint64_t host = free_node_bytes(on_node) / on_node + resident_bytes();
  const uint64_t device = card ? card->bytes / on_card + context.device.peak_bytes() : host;
  const auto least = [&](uint64_t bytes) { return static_cast<double>(comm.min(bytes)); };
  return {least(device), least(host), least(free_address_bytes() + resident_bytes()),
          comm.max(on_node)};
}

}  // namespace

double MemoryNeed::host_on_node(uint64_t ranks) const {
  const auto count = static_cast<double>(ranks);
  return host - for_writing * (1 - std::ceil(writers_per_rank * count) / count);
}

// Bytes for each particle and mesh cell, fitted to the peaks that runs print.
MemoryNeed predict_memory(const Params& params, const SnapshotHeader& header, int ranks,
                          bool on_gpu, double resident) {
  const bool alone = ranks == 1;
  const double all = count_all(header);
  const double particles = all / ranks;
  const double gas = static_cast<double>(header.counts[0]) / ranks;
  const double side = mesh_side(params, header);
  const int strips = Pencils::strips_for(static_cast<int>(side), ranks);
  const Pencils largest(static_cast<int>(side), ranks, ranks / strips * strips - 1, strips);
  const double planes = params.flag("GravityOn") ? largest.x_count : 0;
  const auto plane = static_cast<double>(largest.plane_floats());

  const double columns = 52 * particles + 130 * gas;
  const double influence = std::min(planes, side / 2 + 1) * plane;
  const double mesh = 4 * (planes + 8) * plane;
  const double transform = (on_gpu && has_large_prime(side) ? 8 : alone ? 0 : 4) * planes * plane;
  const double visitors = alone ? 0 : 20 * particles;
  const double mesh_stage = mesh + visitors + std::max(transform, 26 * particles);
  const double tree_stage = (alone ? 80 : 100) * particles;
  const double groups =
      params.flag("SnapshotWithFOF") ? 6 * particles + std::min(30 * particles, 10e6) : 0;
  double held = columns + influence + std::max(mesh_stage, tree_stage + groups);
  for (const ModuleEntry& entry : physics_modules()) {
    if (entry.memory != nullptr) held += entry.memory(params, header.counts, ranks);
  }
  // The GPU's arena has gaps, and grows by whole pages.
  const double device = on_gpu ? 1.05 * held + 2e6 : held;

  // The rank that writes a leg of a snapshot holds all of it. In group order, it also
  // keeps the place of each row that another rank sends, and one dataset as it arrives.
  const double reordering = !alone && params.flag("SnapshotWithFOF") ? 20 * all : 0;
  const PieceLimits limits;
  const auto count = static_cast<uint64_t>(all);
  const PiecePlan plan = limits.plan(count, limits.piece_count(count), ranks);
  const auto legs = static_cast<double>(plan.pieces * plan.legs);
  const double writing =
      (36 * all + reordering + 20 * gas * ranks) / legs * std::ceil(legs / ranks);
  const double snapshot = writing + (alone ? 0 : 12 * particles);
  // Some sites' MPI and drivers take far more than the usual.
  const double program = std::max(on_gpu ? (alone ? 265e6 : 215e6) : 42e6, resident + 8e6);
  const double transit =
      on_gpu && !alone ? std::min(5.5 * planes * plane, 2.0 * Transport::kRoundBytes) : 0;
  // The heap keeps about one freed mesh that it cannot use again.
  return {device, program + snapshot + transit + (on_gpu ? 0 : device + mesh), writing,
          std::min(legs / ranks, 1.0)};
}

void require_memory(Context& context, const Params& params, const SnapshotHeader& header) {
  const bool on_gpu = context.comm.max(static_cast<uint64_t>(context.device.is_gpu())) != 0;
  const Room room = find_room(context);
  const auto shortage = [&](int ranks) -> std::string {
    const MemoryNeed need = predict_memory(params, header, ranks, on_gpu);
    const double share = ranks == context.comm.size() ? kLeastShareOfPrediction : 1;
    const std::tuple<const char*, double, double> demands[] = {
        {"GPU", on_gpu ? need.device : 0, room.device},
        {"host", need.host_on_node(room.ranks_on_node), room.of_node},
        {"host", need.host, room.addresses}};
    for (const auto& [kind, needed, left] : demands) {
      if (share * needed <= left) continue;
      return fmt::format("a rank needs {:.0f} bytes of {} memory, but has {:.0f} bytes free",
                         needed, kind, left);
    }
    if (count_all(header) / ranks <= kMostRankParticles) return "";
    return fmt::format("a rank holds {:.0f} particles at most", kMostRankParticles);
  };
  const std::string reason = shortage(context.comm.size());
  if (reason.empty()) return;
  int ranks = context.comm.size() + 1;
  while (ranks <= kMostRanks && !shortage(ranks).empty()) ranks += 1 + ranks / 64;
  throw InputError(fmt::format("{:.0f} particles with Nmesh = {:.0f} do not fit: {}; {}",
                               count_all(header), mesh_side(params, header), reason,
                               ranks > kMostRanks
                                   ? "no number of ranks would do with so little each"
                                   : fmt::format("{} ranks with as much each would do", ranks)));
}

std::string describe_memory(const MemoryNeed& need) {
  return fmt::format("device {:.1f} MB, host {:.1f} MB", need.device / 1e6, need.host / 1e6);
}

}  // namespace weft
