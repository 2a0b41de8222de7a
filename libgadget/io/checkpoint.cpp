#include "libgadget/io/checkpoint.h"

#include <random>

#include "libgadget/core/search.h"
#include "libgadget/io/checksum.h"
#include "libgadget/io/pending_file.h"
#include "libgadget/io/together.h"

namespace weft {
namespace {

constexpr int kTableCount = CheckpointReader::kTableCount;

std::string path_of_piece(const std::filesystem::path& folder, int piece) {
  return folder / fmt::format("state.{}.hdf5", piece);
}

Table& table_of(Particles& particles, int table) {
  return table == 0 ? particles.base() : particles.slots(static_cast<ParticleType>(table - 1));
}

std::string table_name(int table) {
  return table == 0 ? "Base" : fmt::format("Slots{}", table - 1);
}

struct NamedColumn {
  std::string name;
  uint32_t* words;
  size_t row_words;
};

std::vector<NamedColumn> columns_of(Table& table) {
  const RecordLayout layout = table.record_layout();
  std::vector<NamedColumn> columns;
  for (const std::string& name : table.column_names()) {
    const auto [words, row_words] = layout.fields[columns.size()];
    columns.push_back({name.empty() ? std::to_string(columns.size()) : name, words,
                       static_cast<size_t>(row_words)});
  }
  return columns;
}

// Staging memory for the block that begins at this row.
std::span<uint32_t> block_at(Device& device, uint64_t first, uint64_t rows, size_t row_words) {
  const size_t words = std::min(kBlockRows, rows - first) * row_words;
  return {reinterpret_cast<uint32_t*>(device.staging(words * sizeof(uint32_t)).data()), words};
}

void write_column(Device& device, const h5::Group& group, const NamedColumn& column,
                  uint64_t rows) {
  const hid_t type = h5::native_type<uint32_t>();
  const h5::Dataset dataset =
      group.create_dataset(column.name, type, rows, static_cast<int>(column.row_words));
  std::vector<uint64_t> checksums;
  for (uint64_t first = 0; first < rows; first += kBlockRows) {
    const std::span block = block_at(device, first, rows, column.row_words);
    device.copy_bytes(block.data(), column.words + first * column.row_words, block.size_bytes());
    checksums.push_back(checksum(std::as_bytes(block)));
    dataset.write<uint32_t>(first, block);
  }
  dataset.set_array(kChecksumAttribute, checksums);
}

void read_column(Device& device, const h5::Group& group, const NamedColumn& column, uint64_t rows,
                 RowRange wanted, size_t first_own_row) {
  const h5::Dataset dataset = group.dataset(column.name);
  std::vector<hsize_t> shape{rows};
  if (column.row_words > 1) shape.push_back(column.row_words);
  if (dataset.shape() != shape) {
    throw FileError(fmt::format("{} should have the shape {}", dataset.path(), tuple_text(shape)));
  }
  auto checksums = dataset.array<uint64_t>(kChecksumAttribute);
  checksums.resize(ceil_div(rows, kBlockRows));
  for (uint64_t first = wanted.begin / kBlockRows * kBlockRows; first < wanted.end;
       first += kBlockRows) {
    const std::span block = block_at(device, first, rows, column.row_words);
    dataset.read(first, block);
    if (checksum(std::as_bytes(block)) != checksums[first / kBlockRows]) {
      throw FileError(dataset.path() + " does not match its checksum");
    }
    const RowRange part = wanted.overlap({first, first + kBlockRows});
    device.copy_bytes(column.words + (first_own_row + part.begin - wanted.begin) * column.row_words,
                      &block[(part.begin - first) * column.row_words],
                      part.size() * column.row_words * sizeof(uint32_t));
  }
}

void write_tables(const h5::Group& own, Particles& particles, const PendingFile& file) {
  Counts rows;
  for (int index = 0; index < kTableCount; ++index) {
    Table& table = table_of(particles, index);
    rows.push_back(table.size());
    if (table.size() == 0) continue;
    const h5::Group group = own.create_group(table_name(index));
    for (const NamedColumn& column : columns_of(table)) {
      write_column(particles.device(), group, column, table.size());
      file.start_write_back();
    }
  }
  own.set_array("Rows", rows);
}

template <class Use>
void with_piece(const std::filesystem::path& folder, int piece, Use use) {
  const std::string path = path_of_piece(folder, piece);
  try {
    const h5::File file = h5::File::open(path);
    use(file, file.group("Checkpoint"));
  } catch (const FileError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace

bool is_checkpoint(const Communicator& comm, const std::filesystem::path& folder) {
  std::error_code unreachable;
  return comm.broadcast(std::filesystem::exists(path_of_piece(folder, 0), unreachable));
}

void write_checkpoint(Context& context, const std::filesystem::path& folder,
                      const SnapshotHeader& header, const NamedNumbers& state,
                      Particles& particles) {
  const Communicator& comm = context.comm;
  const Phase phase(context.device, "checkpoints");
  PieceHeader piece{.snapshot = header, .counts = particles.count_types()};
  std::ranges::copy(comm.sum(Counts(piece.counts.begin(), piece.counts.end())),
                    piece.snapshot.counts.begin());
  piece.snapshot.piece_count = comm.size();
  std::random_device entropy;
  const uint64_t identifier = comm.broadcast(std::uniform_int_distribution<uint64_t>()(entropy));

  write_together(comm, folder, [&] {
    PendingFile pending(path_of_piece(folder, comm.rank()));
    h5::File file = h5::File::create(pending.temporary_path());
    write_piece_header(file, piece);
    {
      const h5::Group own = file.create_group("Checkpoint");
      own.set_text("Note", "Not a snapshot: momenta lack the closing half kick of their step.");
      own.set_array("Identity", Counts{identifier, static_cast<uint64_t>(comm.rank())});
      const h5::Group numbers = own.create_group("State");
      for (const auto& [name, values] : state) numbers.set_array(name, values);
      write_tables(own, particles, pending);
    }
    file.close();
    pending.sync();
    pending.publish();
  });
}

CheckpointReader::CheckpointReader(Context& context, std::filesystem::path folder)
    : context_(&context), folder_(std::move(folder)) {
  const Communicator& comm = context.comm;
  comm.agree([&] {
    Counts identity;
    with_piece(folder_, 0, [&](const h5::File& file, const h5::Group& own) {
      header_ = read_piece_header(file);
      identity = own.array<uint64_t>("Identity");
      const h5::Group numbers = own.group("State");
      for (const std::string& name : numbers.attribute_names()) {
        state_[name] = numbers.array<double>(name);
      }
    });
    identity.resize(2);
    rows_.resize(static_cast<size_t>(piece_count()) * kTableCount);
    for (int piece = comm.rank(); piece < piece_count(); piece += comm.size()) {
      identity[1] = piece;
      with_piece(folder_, piece, [&](const h5::File& /*file*/, const h5::Group& own) {
        if (own.array<uint64_t>("Identity") != identity) {
          throw FileError(fmt::format("is not piece {} of this checkpoint", piece));
        }
        Counts counts = own.array<uint64_t>("Rows");
        counts.resize(kTableCount);
        std::ranges::copy(counts, &rows(piece, 0));
      });
    }
  });
  rows_ = comm.sum(rows_);
  choose_base_rows();
}

void CheckpointReader::choose_base_rows() {
  const Communicator& comm = context_->comm;
  uint64_t total = 0;
  for (int piece = 0; piece < piece_count(); ++piece) total += rows(piece, 0);
  const RowRange even = even_share(total, comm.rank(), comm.size());
  RowRange in_piece;
  size_t taken = 0;
  for (int piece = 0; piece < piece_count(); ++piece) {
    in_piece = {in_piece.end, in_piece.end + rows(piece, 0)};
    const RowRange own = piece == comm.rank() ? in_piece : RowRange{};
    const RowRange wanted = piece_count() == comm.size() ? own : even.overlap(in_piece);
    if (wanted.size() == 0) continue;
    shares_.push_back(
        {piece, {RowRange{wanted.begin - in_piece.begin, wanted.end - in_piece.begin}}, {taken}});
    taken += wanted.size();
  }
}

// Takes the run of each slot table that the share's particles point into, and points them at its
// new place. The next sort drops the slots in it that belong to others.
void CheckpointReader::choose_slots(Particles& particles, Share& share) const {
  Device& device = context_->device;
  const ParticleView view = particles.view();
  const auto links = view.slot.subview(share.first_own_row[0], share.rows[0].size());
  const auto tags = device.download(view.tag.subview(share.first_own_row[0], links.size()));
  auto slots = device.download(links);
  const auto for_each_link = [&](auto visit) {
    for (size_t i = 0; i < tags.size(); ++i) {
      if (has_slot(tags[i].type)) visit(1 + static_cast<int>(tags[i].type), slots[i]);
    }
  };
  for_each_link([&](int table, uint64_t slot) {
    RowRange& run = share.rows[table];
    run = {run.size() == 0 ? slot : std::min(run.begin, slot), std::max(run.end, slot + 1)};
  });
  for (int index = 1; index < kTableCount; ++index) {
    Table& table = table_of(particles, index);
    share.first_own_row[index] = table.size();
    table.resize(table.size() + share.rows[index].size());
  }
  for_each_link([&](int table, uint32_t& slot) {
    slot += share.first_own_row[table] - share.rows[table].begin;
  });
  device.copy_bytes(links.data(), slots.data(), slots.size() * sizeof(uint32_t));
}

void CheckpointReader::read_table(Particles& particles, int table) {
  const std::vector<NamedColumn> columns = columns_of(table_of(particles, table));
  const auto unread =
      std::span(columns).subspan(std::exchange(columns_read_[table], columns.size()));
  for (const Share& share : shares_) {
    if (unread.empty() || share.rows[table].size() == 0) continue;
    with_piece(folder_, share.piece, [&](const h5::File& /*file*/, const h5::Group& own) {
      const h5::Group group = own.group(table_name(table));
      for (const NamedColumn& column : unread) {
        if (!group.contains(column.name)) continue;
        read_column(context_->device, group, column, rows(share.piece, table), share.rows[table],
                    share.first_own_row[table]);
      }
    });
  }
}

void CheckpointReader::read_particles(Particles& particles) {
  const Phase phase(context_->device, "reading");
  size_t count = 0;
  for (const Share& share : shares_) count += share.rows[0].size();
  particles.base().resize(count);
  context_->comm.agree([&] { read_table(particles, 0); });
  for (Share& share : shares_) choose_slots(particles, share);
  read_new_columns(particles);
}

void CheckpointReader::read_new_columns(Particles& particles) {
  const Phase phase(context_->device, "reading");
  context_->comm.agree([&] {
    for (int table = 0; table < kTableCount; ++table) read_table(particles, table);
  });
}

}  // namespace weft
