#include "libgadget/io/piece_gather.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "libgadget/core/search.h"
#include "libgadget/io/identity.h"
#include "libgadget/io/kernels.h"
#include "libgadget/io/row_range.h"

namespace weft {
namespace {

// Who holds which rows, before and after they are gathered.
class RowOwners {
 public:
  RowOwners(const Communicator& comm, const TypeCounts& own_counts, uint64_t piece_count)
      : ranks_(comm.size()), piece_count_(piece_count), edges_(1) {
    for (const TypeCounts& counts : comm.all_gather(own_counts)) {
      TypeCounts edge = edges_.back();
      for (int type = 0; type < kTypeCount; ++type) edge[type] += counts[type];
      edges_.push_back(edge);
    }
  }

  const TypeCounts& totals() const { return edges_.back(); }
  RowRange held(int type, int rank) const { return {edges_[rank][type], edges_[rank + 1][type]}; }
  RowRange in_piece(int type, uint64_t piece) const {
    return even_share(totals()[type], piece, piece_count_);
  }
  // Writers are spread over the ranks, and so over the nodes, from rank 0 on.
  RowRange pieces_of(int rank) const {
    return {ceil_div(rank * piece_count_, ranks_), ceil_div((rank + 1) * piece_count_, ranks_)};
  }
  RowRange written(int type, int rank) const {
    const RowRange pieces = pieces_of(rank);
    return {in_piece(type, pieces.begin).begin, in_piece(type, pieces.end).begin};
  }

 private:
  uint64_t ranks_;
  uint64_t piece_count_;
  std::vector<TypeCounts> edges_;
};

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
      float_field("Velocities", {.a = 0.5, .velocity = 1}, particles.momentum);
  velocities.spec.factor = std::pow(snapshot.scale_factor, -1.5);
  const DatasetSpec coordinates{.name = "Coordinates",
                                .dimension = {.a = 1, .h = -1, .length = 1},
                                .element = Element::fixed_point,
                                .components = 3,
                                .factor = snapshot.box / kQuantaPerBox};
  return {{coordinates, kAllTypes, particles.position.as<const uint32_t>()},
          velocities,
          {{"ParticleIDs", {}, Element::uint64}, kAllTypes, particles.id.as<const uint32_t>()},
          float_field("Masses", {.h = -1, .mass = 1}, particles.mass, with_own_masses)};
}

// On all threads, which also share the faults of fresh pages.
void copy_in_parallel(std::span<const std::byte> from, std::byte* to) {
  constexpr size_t kBlock = size_t{1} << 18;
#pragma omp parallel for schedule(static) if (from.size() > kBlock)
  for (size_t first = 0; first < from.size(); first += kBlock) {
    std::copy_n(&from[first], std::min(kBlock, from.size() - first), to + first);
  }
}

void download(Device& device, const SnapshotField& field, IndexList rows, uint32_t* host) {
  constexpr size_t kChunkWords = size_t{1} << 22;
  RecordLayout layout;
  layout.add(field.column, field.spec.words());
  const size_t chunk_rows = std::min(rows.size(), kChunkWords / layout.words);
  Buffer<uint32_t> packed(device, chunk_rows * layout.words);
  for (size_t first = 0; first < rows.size(); first += chunk_rows) {
    const size_t count = std::min(chunk_rows, rows.size() - first);
    device.pack(layout, rows.slice(first, count), packed.view());
    const auto staged = device.staging(count * layout.words * sizeof(uint32_t));
    device.copy_bytes(staged.data(), packed.view().data(), staged.size());
    copy_in_parallel(staged, reinterpret_cast<std::byte*>(host + first * layout.words));
  }
}

void send_to_writers(const Communicator& comm, const RowOwners& owners, int type, size_t row_words,
                     const uint32_t* held, uint32_t* gathered) {
  Counts outgoing;
  Counts incoming;
  for (int peer = 0; peer < comm.size(); ++peer) {
    outgoing.push_back(owners.held(type, comm.rank()).overlap(owners.written(type, peer)).size());
    incoming.push_back(owners.held(type, peer).overlap(owners.written(type, comm.rank())).size());
  }
  comm.exchange(held, outgoing, gathered, incoming, row_words * sizeof(uint32_t));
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

std::vector<OutputPiece> empty_pieces(const std::vector<std::string>& paths, PieceHeader header,
                                      const RowOwners& owners, RowRange numbers) {
  std::vector<OutputPiece> pieces;
  for (uint64_t piece = numbers.begin; piece < numbers.end; ++piece) {
    for (int type = 0; type < kTypeCount; ++type) {
      header.counts[type] = owners.in_piece(type, piece).size();
    }
    pieces.push_back({paths[piece], header, {}});
  }
  return pieces;
}

}  // namespace

std::vector<OutputPiece> gather_pieces(Context& context, const std::vector<std::string>& paths,
                                       const SnapshotHeader& header, Particles& particles,
                                       const std::vector<SnapshotField>& extra_fields,
                                       HostMemory& memory) {
  const Communicator& comm = context.comm;
  const Particles::ByType order = particles.order_by_type();
  const RowOwners owners(comm, order.counts, paths.size());
  PieceHeader common{.snapshot = header,
                     .mass_table = find_mass_table(context, particles.view().mass, order)};
  common.run_identifier = run_identifier(context, particles.view());
  common.snapshot.counts = owners.totals();
  common.snapshot.piece_count = narrow<int>(paths.size());
  if (header.initial_dark_matter_count == 0) {
    common.snapshot.initial_dark_matter_count =
        owners.totals()[static_cast<int>(ParticleType::dark_matter)];
  }
  std::vector<OutputPiece> pieces =
      empty_pieces(paths, common, owners, owners.pieces_of(comm.rank()));

  std::vector<SnapshotField> fields = base_fields(particles.view(), common);
  fields.insert(fields.end(), extra_fields.begin(), extra_fields.end());
  const std::vector<Part> parts = list_parts(fields, owners.totals());
  size_t outgoing_words = 0;
  size_t gathered_words = 0;
  for (const auto& [type, field] : parts) {
    const size_t words = field->spec.words();
    const size_t rows =
        field->by_slot ? particles.slots(static_cast<ParticleType>(type)).size() : particles.size();
    if (field->column.size() < rows * words) {
      throw std::logic_error("the field " + field->spec.name + " is shorter than the particles");
    }
    if (comm.size() > 1) outgoing_words = std::max(outgoing_words, order.counts[type] * words);
    gathered_words += owners.written(type, comm.rank()).size() * words;
  }

  uint32_t* const outgoing = memory.words(outgoing_words + gathered_words).data();
  uint32_t* gathered = outgoing + outgoing_words;
  for (const auto& [type, field] : parts) {
    const size_t words = field->spec.words();
    const IndexList rows = order.of(static_cast<ParticleType>(type));
    const auto slots =
        gather(context.device, particles.view().slot, field->by_slot ? rows : IndexList());
    download(context.device, *field, field->by_slot ? slots.view() : rows,
             comm.size() > 1 ? outgoing : gathered);
    if (comm.size() > 1) send_to_writers(comm, owners, type, words, outgoing, gathered);
    for (OutputPiece& piece : pieces) {
      piece.datasets.push_back({type, field->spec, gathered});
      gathered += piece.header.counts[type] * words;
    }
  }
  return pieces;
}

}  // namespace weft
