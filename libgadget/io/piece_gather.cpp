#include "libgadget/io/piece_gather.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "libgadget/io/download.h"
#include "libgadget/io/identity.h"
#include "libgadget/io/kernels.h"
#include "libgadget/io/known_datasets.h"

namespace weft {
namespace {

MassTable find_mass_table(Context& context, View<const float> mass,
                          const Particles::ByType& order) {
  std::vector<double> least;
  std::vector<double> most;
  for (int type = 0; type < kTypeCount; ++type) {
    const IndexList rows = order.of(static_cast<ParticleType>(type));
    const auto range = context.device.reduce(rows.size(), FindMassRange{mass, rows});
    least.push_back(range.least);
    most.push_back(range.most);
  }
  least = context.comm.min(least);
  most = context.comm.max(most);
  MassTable table{};
  for (int type = 0; type < kTypeCount; ++type) {
    if (least[type] == most[type]) table[type] = most[type];
  }
  return table;
}

std::vector<SnapshotField> base_fields(const ParticleView& particles, const PieceHeader& header) {
  const SnapshotHeader& snapshot = header.snapshot;
  TypeSet with_own_masses;
  for (int type = 0; type < kTypeCount; ++type)
    with_own_masses[type] = header.mass_table[type] == 0;
  SnapshotField velocities =
      float_field(kVelocities, {.a = 0.5, .velocity = 1}, particles.momentum);
  velocities.spec.factor = std::pow(snapshot.scale_factor, -1.5);
  const DatasetSpec coordinates{.name = kCoordinates,
                                .dimension = {.a = 1, .h = -1, .length = 1},
                                .element = Element::fixed_point,
                                .components = 3,
                                .factor = snapshot.box / kQuantaPerBox};
  return {{coordinates, kAllTypes, particles.position.as<const uint32_t>()},
          velocities,
          {{kParticleIds, {}, Element::uint64}, kAllTypes, particles.id.as<const uint32_t>()},
          float_field(kMasses, {.h = -1, .mass = 1}, particles.mass, with_own_masses)};
}

// How one type's rows reach the ranks that write them.
struct Transfer {
  Counts outgoing;
  Counts incoming;
  std::vector<uint64_t>
      places;  // of the arrivals among the writer's rows; none if they are in order
};

Transfer in_rank_order(const Communicator& comm, const RowOwners& owners, int type) {
  Transfer transfer;
  const auto shared = [&](int holder, int writer) {
    return owners.held(type, holder).overlap(owners.written(type, writer)).size();
  };
  for (int peer = 0; peer < comm.size(); ++peer) {
    transfer.outgoing.push_back(shared(comm.rank(), peer));
    transfer.incoming.push_back(shared(peer, comm.rank()));
  }
  return transfer;
}

// Sorts this rank's particles of the type by the rows that they are given.
Transfer in_given_order(Context& context, const RowOwners& owners, int type,
                        View<const uint64_t> given_rows, Particles::ByType& order) {
  Device& device = context.device;
  const Communicator& comm = context.comm;
  const View<uint32_t> own = order.rows.view().subview(
      std::reduce(order.counts.begin(), order.counts.begin() + type), order.counts[type]);
  Buffer<uint64_t> keys = gather(device, given_rows, own);
  if (own.size() > 1) {
    DoubleBuffer key_halves(device, keys, keys.size());
    Buffer<uint32_t> next(device, own.size());
    if (device.radix_sort(keys.view(), key_halves.next(), own, next.view(), 0,
                          std::bit_width(owners.totals()[type]))) {
      key_halves.swap();
      device.copy(own, next.view());
    }
  }
  if (comm.size() == 1) return {};

  std::vector<uint64_t> rows = device.download(keys.view());
  const auto first_free = std::ranges::lower_bound(rows, kAnyRow);
  const Counts free_counts = comm.all_gather<uint64_t>(rows.end() - first_free);
  std::iota(
      first_free, rows.end(),
      owners.totals()[type] - std::reduce(free_counts.begin() + comm.rank(), free_counts.end()));
  Transfer transfer;
  for (int peer = 0; peer < comm.size(); ++peer) {
    const auto [begin, end] = owners.written(type, peer);
    transfer.outgoing.push_back(std::ranges::lower_bound(rows, end) -
                                std::ranges::lower_bound(rows, begin));
  }
  transfer.incoming = comm.transpose(transfer.outgoing);
  const RowRange written = owners.written(type, comm.rank());
  if (total(transfer.incoming) != written.size()) {
    throw std::logic_error("the order of a snapshot's rows has gaps");
  }
  transfer.places.resize(written.size());
  comm.exchange(rows.data(), transfer.outgoing, transfer.places.data(), transfer.incoming,
                sizeof(uint64_t));
  for (uint64_t& place : transfer.places) place -= written.begin;
  return transfer;
}

std::vector<Transfer> plan_transfers(Context& context, const RowOwners& owners,
                                     const std::vector<SnapshotField>& fields,
                                     Particles::ByType& order) {
  const auto given = std::ranges::find_if(fields, &SnapshotField::orders_rows);
  std::vector<Transfer> transfers(kTypeCount);
  for (int type = 0; type < kTypeCount; ++type) {
    transfers[type] =
        given == fields.end()
            ? in_rank_order(context.comm, owners, type)
            : in_given_order(context, owners, type, given->column.as<const uint64_t>(), order);
  }
  return transfers;
}

void send_to_writers(const Communicator& comm, const Transfer& transfer, size_t row_words,
                     const uint32_t* held, uint32_t* arrived, uint32_t* gathered) {
  const std::vector<uint64_t>& places = transfer.places;
  comm.exchange(held, transfer.outgoing, places.empty() ? gathered : arrived, transfer.incoming,
                row_words * sizeof(uint32_t));
#pragma omp parallel for schedule(static) if (places.size() > kLeastThreadedCount)
  for (size_t i = 0; i < places.size(); ++i) {
    std::copy_n(arrived + i * row_words, row_words, gathered + places[i] * row_words);
  }
}

struct Part {
  int type;
  const SnapshotField* field;
};

std::vector<Part> list_parts(const std::vector<SnapshotField>& fields, const TypeCounts& totals) {
  std::vector<Part> parts;
  for (int type = 0; type < kTypeCount; ++type) {
    for (const SnapshotField& field : fields) {
      if (totals[type] > 0 && field.types[type]) parts.push_back({type, &field});
    }
  }
  return parts;
}

std::vector<OutputLeg> empty_legs(const std::vector<std::string>& paths, const PieceHeader& header,
                                  const RowOwners& owners, int rank) {
  const PiecePlan& plan = owners.plan();
  std::vector<OutputLeg> legs;
  for (auto [number, end] = plan.legs_of(rank); number < end; ++number) {
    const uint64_t piece = number / plan.legs;
    OutputLeg leg{.path = paths[piece], .header = header, .is_first = number % plan.legs == 0};
    for (int type = 0; type < kTypeCount; ++type) {
      const RowRange whole = owners.in_piece(type, piece);
      const RowRange own = owners.in_leg(type, number);
      leg.header.counts[type] = whole.size();
      leg.rows[type] = {own.begin - whole.begin, own.end - whole.begin};
    }
    legs.push_back(leg);
  }
  return legs;
}

}  // namespace

std::vector<OutputLeg> gather_pieces(Context& context, const std::vector<std::string>& paths,
                                     PiecePlan plan, const SnapshotHeader& header,
                                     Particles& particles,
                                     const std::vector<SnapshotField>& extra_fields,
                                     HostMemory& memory) {
  const Communicator& comm = context.comm;
  Particles::ByType order = particles.order_by_type();
  const RowOwners owners(comm.all_gather(order.counts), plan);
  PieceHeader common{.snapshot = header,
                     .mass_table = find_mass_table(context, particles.view().mass, order)};
  common.run_identifier = run_identifier(context, particles.view());
  common.snapshot.counts = owners.totals();
  common.snapshot.piece_count = narrow<int>(paths.size());
  if (header.initial_dark_matter_count == 0) {
    common.snapshot.initial_dark_matter_count =
        owners.totals()[static_cast<int>(ParticleType::dark_matter)];
  }
  std::vector<OutputLeg> legs = empty_legs(paths, common, owners, comm.rank());

  std::vector<SnapshotField> fields = base_fields(particles.view(), common);
  fields.insert(fields.end(), extra_fields.begin(), extra_fields.end());
  const std::vector<Part> parts = list_parts(fields, owners.totals());
  const std::vector<Transfer> transfers = plan_transfers(context, owners, fields, order);
  size_t outgoing_words = 0;
  size_t arrived_words = 0;
  size_t gathered_words = 0;
  for (const auto& [type, field] : parts) {
    const size_t words = field->spec.words();
    const size_t rows =
        field->by_slot ? particles.slots(static_cast<ParticleType>(type)).size() : particles.size();
    if (field->column.size() < rows * words) {
      throw std::logic_error("the field " + field->spec.name + " is shorter than the particles");
    }
    if (comm.size() > 1) outgoing_words = std::max(outgoing_words, order.counts[type] * words);
    arrived_words = std::max(arrived_words, transfers[type].places.size() * words);
    gathered_words += owners.written(type, comm.rank()).size() * words;
  }

  uint32_t* const outgoing = memory.words(outgoing_words + arrived_words + gathered_words).data();
  uint32_t* const arrived = outgoing + outgoing_words;
  uint32_t* gathered = arrived + arrived_words;
  for (const auto& [type, field] : parts) {
    const size_t words = field->spec.words();
    const IndexList rows = order.of(static_cast<ParticleType>(type));
    const auto slots =
        gather(context.device, particles.view().slot, field->by_slot ? rows : IndexList());
    RecordLayout layout;
    layout.add(field->column, field->spec.words());
    download_rows(context.device, layout, field->by_slot ? slots.view() : rows,
                  comm.size() > 1 ? outgoing : gathered);
    if (comm.size() > 1) send_to_writers(comm, transfers[type], words, outgoing, arrived, gathered);
    for (OutputLeg& leg : legs) {
      leg.datasets.push_back({type, field->spec, gathered});
      gathered += leg.rows[type].size() * words;
    }
  }
  return legs;
}

}  // namespace weft
