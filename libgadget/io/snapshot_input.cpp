#include "libgadget/io/snapshot_input.h"

#include <fmt/format.h>

#include <filesystem>

#include "libgadget/core/error.h"
#include "libgadget/io/conversions.h"
#include "libgadget/io/header_names.h"
#include "libgadget/io/known_datasets.h"
#include "libgadget/io/snapshot_names.h"

namespace weft {
namespace {

void with_piece(const std::string& path, const std::function<void(const InputPiece&)>& use) {
  try {
    use(*open_piece(path));
  } catch (const FileError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

// Empty if the two can be pieces of one snapshot.
std::string difference(const PieceHeader& one, const PieceHeader& other) {
  const SnapshotHeader& a = one.snapshot;
  const SnapshotHeader& b = other.snapshot;
  if (a.time() != b.time()) return "time";
  if (a.box != b.box) return "box";
  if (a.counts != b.counts || a.piece_count != b.piece_count) return "counts";
  for (const auto& [name, member] : kUnitNames) {
    if (a.units.*member != b.units.*member) return name;
  }
  for (const auto& [name, member] : kCosmologyNumbers) {
    if (a.cosmology.*member != b.cosmology.*member) return name;
  }
  return one.run_identifier != other.run_identifier ? "RunIdentifier" : "";
}

uint64_t id_of_row(ColumnLoader& loader, const InputPiece& piece, int type, uint64_t row) {
  uint64_t id = 0;
  loader.load(piece.column(type, kParticleIds, 1), {row, row + 1}, id_conversion(),
              [&](std::span<const std::byte> bytes) {
                std::ranges::copy(bytes, reinterpret_cast<std::byte*>(&id));
              });
  return id;
}

}  // namespace

SnapshotInput::SnapshotInput(Context& context, const std::string& path)
    : context_(&context), loader_(context.device) {
  const Communicator& comm = context.comm;
  comm.agree([&] {
    list_pieces(path);
    counts_.resize(paths_.size() * kTypeCount);
    // The ranks take the pieces in turn, so that each opens few.
    for (size_t piece = comm.rank(); piece < paths_.size(); piece += comm.size()) {
      count_piece(piece);
    }
  });
  counts_ = comm.sum(counts_);
  check_totals();
}

void SnapshotInput::list_pieces(const std::string& path) {
  const std::optional<std::string> found = find_snapshot_file(path);
  if (!found) {
    std::error_code unreachable;
    throw InputError(fmt::format("{}: {}", path,
                                 std::filesystem::is_directory(path, unreachable)
                                     ? "is a folder, but holds neither bigfile's Header nor the "
                                       "pieces of one snapshot"
                                     : "no such file, with or without .hdf5, .0.hdf5 or .0"));
  }
  name_ = *found;
  with_piece(name_, [&](const InputPiece& piece) { header_ = piece.header(); });
  const int piece_count = header_.snapshot.piece_count;
  for (int piece = 0; piece < piece_count; ++piece) {
    const std::optional<std::string> own = piece_count == 1 ? name_ : sibling_piece(name_, piece);
    if (!own) {
      throw InputError(
          fmt::format("{}: is one of {} pieces, but its name does not end in .K or .K.hdf5", name_,
                      piece_count));
    }
    paths_.push_back(*own);
  }
}

void SnapshotInput::count_piece(size_t number) {
  const std::string& path = paths_[number];
  std::error_code unreachable;
  if (!std::filesystem::exists(path, unreachable)) {
    throw InputError(fmt::format("{}: this one of {} pieces is missing", path, paths_.size()));
  }
  with_piece(path, [&](const InputPiece& piece) {
    if (const std::string what = difference(piece.header(), header_); !what.empty()) {
      throw FileError(
          fmt::format("differs in its {} from {}, so they are not of one snapshot", what, name_));
    }
    piece.check_datasets();
    std::ranges::copy(piece.header().counts, &counts_[number * kTypeCount]);
  });
}

void SnapshotInput::check_totals() {
  using enum PieceHeader::Totals;
  TypeCounts sums{};
  for (size_t i = 0; i < counts_.size(); ++i) sums[i % kTypeCount] += counts_[i];
  TypeCounts& totals = header_.snapshot.counts;
  const uint64_t compared_bits = header_.totals == whole ? ~uint64_t{0} : ~uint32_t{0};
  for (int type = 0; type < kTypeCount && header_.totals != missing; ++type) {
    if ((sums[type] & compared_bits) == totals[type]) continue;
    throw InputError(fmt::format("{}: NumPart_Total is {}, but the files hold {}", name_,
                                 tuple_text(totals), tuple_text(sums)));
  }
  if (sums == TypeCounts{}) throw InputError(name_ + ": holds no particles");
  totals = sums;
}

RowRange SnapshotInput::share(int type) const {
  return even_share(header_.snapshot.counts[type], context_->comm.rank(), context_->comm.size());
}

void SnapshotInput::with_first_piece(int type,
                                     const std::function<void(const InputPiece&)>& use) const {
  context_->comm.agree([&] {
    for (size_t number = 0; number < paths_.size(); ++number) {
      if (count(number, type) > 0) return with_piece(paths_[number], use);
    }
  });
}

std::vector<std::string> SnapshotInput::dataset_names(int type) const {
  std::vector<std::string> names;
  with_first_piece(type, [&](const InputPiece& piece) { names = piece.dataset_names(type); });
  return names;
}

std::optional<StoredColumn> SnapshotInput::describe(int type, const std::string& dataset) const {
  std::optional<StoredColumn> column;
  with_first_piece(type, [&](const InputPiece& piece) { column = piece.find(type, dataset); });
  if (!column) return std::nullopt;
  column->produce = nullptr;  // which would keep the file open
  if (!column->dimension) column->dimension = known_dimension(dataset);
  return column;
}

std::vector<std::string> SnapshotInput::unnamed_parts() const {
  std::vector<std::string> parts;
  context_->comm.agree(
      [&] { with_piece(name_, [&](const InputPiece& piece) { parts = piece.unnamed_parts(); }); });
  return parts;
}

void SnapshotInput::load(int type, const std::string& dataset, const Conversion& conversion,
                         const RowSink& sink) {
  // What was read less what the header gives; the rank with the first row subtracts.
  uint64_t byte_excess = 0;
  const auto load_rows = [&](const InputPiece& piece, RowRange rows) {
    const StoredColumn column = piece.column(type, dataset, conversion.components);
    if (rows.begin == 0) byte_excess -= column.byte_sum.value_or(0);
    try {
      byte_excess += loader_.load(column, rows, conversion, sink);
    } catch (const BadRow& bad) {
      throw FileError(fmt::format("{}: the particle with ID {} has {}", column.place,
                                  id_of_row(loader_, piece, type, bad.row), bad.what()));
    }
  };
  context_->comm.agree([&] {
    RowRange held;
    for (size_t number = 0; number < paths_.size(); ++number) {
      held = {held.end, held.end + count(number, type)};
      const RowRange wanted = share(type).overlap(held);
      if (wanted.size() == 0) continue;
      with_piece(paths_[number], [&](const InputPiece& piece) {
        load_rows(piece, {wanted.begin - held.begin, wanted.end - held.begin});
      });
    }
  });
  // No refusal, since MP-Gadget ignores these sums and so runs from blocks that were edited.
  if (static_cast<uint32_t>(context_->comm.sum(byte_excess)) != 0) {
    context_->log("Warning: {}: the block {}/{} fails its checksum; it was edited or is damaged",
                  name_, type, other_name(dataset));
  }
}

void SnapshotInput::load(int type, const std::string& dataset, const Conversion& conversion,
                         View<std::byte> rows) {
  if (rows.size() != share(type).size() * conversion.row_bytes()) {
    throw std::logic_error("the memory for " + dataset + " does not fit this rank's share");
  }
  std::byte* next = rows.data();
  load(type, dataset, conversion, [&](std::span<const std::byte> bytes) {
    context_->device.copy_bytes(next, bytes.data(), bytes.size());
    next += bytes.size();
  });
}

}  // namespace weft
