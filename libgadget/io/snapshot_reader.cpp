#include "libgadget/io/snapshot_reader.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <numeric>

#include "libgadget/core/error.h"
#include "libgadget/io/conversions.h"
#include "libgadget/io/header_gaps.h"
#include "libgadget/io/header_names.h"
#include "libgadget/io/identity.h"
#include "libgadget/io/kernels.h"
#include "libgadget/io/known_datasets.h"
#include "libgadget/io/snapshot_input.h"
#include "libgadget/io/snapshot_names.h"

namespace weft {
namespace {

double total_mass(const Communicator& comm, SnapshotInput& input) {
  double mass = 0;
  for (int type = 0; type < kTypeCount; ++type) {
    input.load(type, kMasses, mass_conversion(), [&](std::span<const std::byte> bytes) {
      const auto* masses = reinterpret_cast<const float*>(bytes.data());
      mass = std::accumulate(masses, masses + bytes.size() / sizeof(float), mass);
    });
  }
  return comm.sum(mass);
}

SnapshotHeader completed_header(Context& context, SnapshotInput& input, const PieceHeader& stored) {
  SnapshotHeader header = stored.snapshot;
  const auto require = [&](double value, const char* what, const char* parameter) {
    if (value > 0) return;
    throw InputError(
        fmt::format("{}: the header has no {}; give it as the parameter {}, such as "
                    "with --set {}=...",
                    input.name(), what, parameter, parameter));
  };
  require(header.box, "box", "BoxSize");
  require(header.scale_factor, "time or redshift", "TimeBegin");
  if (!stored.stated_units.contains(kLengthUnit) && !header.static_time) {
    header.units = infer_units(input.name(), header, total_mass(context.comm, input));
  }
  if (header.initial_dark_matter_count == 0) {
    header.initial_dark_matter_count = header.counts[static_cast<int>(ParticleType::dark_matter)];
  }
  return header;
}

SnapshotInput reopen(Context& context, const std::string& path, const SnapshotHeader& header) {
  SnapshotInput input(context, path);
  if (input.header().snapshot.counts != header.counts) {
    throw InputError(input.name() + ": has changed since its header was read");
  }
  return input;
}

// MP-Gadget keeps a merged black hole in its files, although another now has its mass.
void clear_swallowed_masses(Device& device, SnapshotInput& input, int type, View<float> mass) {
  if (!input.describe(type, "Swallowed")) return;
  Buffer<float> swallowed(device, mass.size());
  input.load(type, "Swallowed", plain_conversion<float>(1), swallowed.view().as<std::byte>());
  device.for_each(mass.size(), ClearFlagged{swallowed.view(), mass});
}

void load_type(Device& device, SnapshotInput& input, const SnapshotHeader& header, int type,
               const ParticleView& view, size_t first, WantedColumns wanted) {
  const size_t count = input.share(type).size();
  const auto load = [&](const char* name, const Conversion& conversion, auto column) {
    input.load(type, name, conversion, column.subview(first, count).template as<std::byte>());
  };
  const double to_momentum = std::pow(header.scale_factor, input.header().momentum_exponent);
  if (wanted.ids) load(kParticleIds, id_conversion(), view.id);
  load(kCoordinates, position_conversion(header.box), view.position);
  if (wanted.momenta) load(kVelocities, momentum_conversion(to_momentum), view.momentum);
  load(kMasses, mass_conversion(), view.mass);
  if (type == static_cast<int>(ParticleType::black_hole)) {
    clear_swallowed_masses(device, input, type, view.mass.subview(first, count));
  }
}

// A box of 50000 for coordinates in Mpc/h passes for kpc/h, since the mass then fits too.
void check_given_box(Context& context, const SnapshotInput& input, const SnapshotHeader& header,
                     View<const Position> positions) {
  constexpr double kLeastReach = 1.0 / 64;
  const float own = context.device.reduce(positions.size(), FindReach{positions});
  const double reach = context.comm.max(double{own}) / kQuantaPerBox;
  if (reach >= kLeastReach) return;
  throw InputError(
      fmt::format("{}: all coordinates are within {:.4g} of the origin, so BoxSize = {} is not in "
                  "the file's unit of length",
                  input.name(), reach * header.box, header.box));
}

}  // namespace

SnapshotHeader read_header(Context& context, const std::string& path) {
  SnapshotInput input(context, path);
  return completed_header(context, input, input.header());
}

SnapshotHeader read_header(Context& context, const std::string& path, Params& params) {
  SnapshotInput input(context, path);
  PieceHeader stored = input.header();
  fill_header_gaps(params, stored);
  SnapshotHeader header = completed_header(context, input, stored);
  params.resolve("BoxSize", header.box);
  for (const auto& [name, member] : kUnitNames) params.resolve(name, header.units.*member);
  return header;
}

TypeCounts own_share(const Communicator& comm, const SnapshotHeader& header) {
  TypeCounts counts{};
  for (int type = 0; type < kTypeCount; ++type) {
    counts[type] = even_share(header.counts[type], comm.rank(), comm.size()).size();
  }
  return counts;
}

double unrounded_time(const Communicator& comm, const std::string& path, double listed) {
  double time = listed;
  try {
    const auto found = comm.is_root() ? find_snapshot_file(path) : std::nullopt;
    if (found && std::filesystem::is_directory(*found)) {
      time = open_bigfile(*found)->header().snapshot.scale_factor;
    }
  } catch (const std::runtime_error&) {
    // Whoever reads the snapshot hears what is wrong with it.
  }
  return comm.broadcast(std::abs(time / listed - 1) < 1e-5 ? time : listed);
}

void read_particles(Context& context, const std::string& path, const SnapshotHeader& header,
                    Particles& particles) {
  const Phase phase(context.device, "reading");
  const size_t first = particles.size();
  const TypeCounts counts = own_share(context.comm, header);
  for (int type = 0; type < kTypeCount; ++type) {
    if (header.counts[type] > 0) particles.append(static_cast<ParticleType>(type), counts[type]);
  }
  read_columns(context, path, header, particles.view(), first, {.momenta = true, .ids = true});
}

void read_columns(Context& context, const std::string& path, const SnapshotHeader& header,
                  const ParticleView& view, size_t first, WantedColumns wanted) {
  SnapshotInput input = reopen(context, path, header);
  size_t count = 0;
  for (int type = 0; type < kTypeCount; ++type) {
    if (header.counts[type] == 0) continue;
    load_type(context.device, input, header, type, view, first + count, wanted);
    count += input.share(type).size();
  }
  const auto masses =
      context.device.reduce(count, FindMassRange{view.mass, IndexList::run(first, count)});
  if (context.comm.max(double{masses.most}) <= 0) {
    throw InputError(input.name() + ": all masses are zero");
  }
  if (const auto id =
          wanted.ids ? find_repeated_id(context, view.id.subview(first, count)) : std::nullopt) {
    throw InputError(fmt::format("{}: more than one particle has the ID {}", input.name(), *id));
  }
  if (input.header().snapshot.box == 0) {
    check_given_box(context, input, header, view.position.subview(first, count));
  }
}

bool read_dataset(Context& context, const std::string& path, const SnapshotHeader& header,
                  const std::string& name, ParticleType particle_type, View<float> values) {
  const Phase phase(context.device, "reading");
  const int type = static_cast<int>(particle_type);
  SnapshotInput input = reopen(context, path, header);
  if (!input.describe(type, name)) return false;
  const size_t components = values.size() / std::max<uint64_t>(1, input.share(type).size());
  input.load(type, name, plain_conversion<float>(components), values.as<std::byte>());
  return true;
}

}  // namespace weft
