#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/io/piece_header.h"
#include "libgadget/io/row_range.h"

// A checkpoint is a folder with an HDF5 piece from each rank: a snapshot's header, named numbers,
// and every column of the particles' tables, bit for bit and in the rank's own order.
// All calls are collective.
namespace weft {

using NamedNumbers = std::map<std::string, std::vector<double>>;

bool is_checkpoint(const Communicator& comm, const std::filesystem::path& folder);

// Into a folder that exists. A failure is thrown as std::runtime_error on all ranks.
void write_checkpoint(Context& context, const std::filesystem::path& folder,
                      const SnapshotHeader& header, const NamedNumbers& state,
                      Particles& particles);

// Refuses anything damaged with an InputError.
class CheckpointReader {
 public:
  static constexpr int kTableCount = 1 + kTypeCount;  // the base table, then each type's slots

  CheckpointReader(Context& context, std::filesystem::path folder);

  const PieceHeader& header() const { return header_; }
  const NamedNumbers& state() const { return state_; }

  // Into empty particles. As many ranks as wrote it get their own rows back; others share evenly.
  void read_particles(Particles& particles);
  // Fills the columns that were added since. Those that the checkpoint lacks stay as they are.
  void read_new_columns(Particles& particles);

 private:
  // What this rank takes of a piece.
  struct Share {
    int piece;
    std::array<RowRange, kTableCount> rows;
    std::array<size_t, kTableCount> first_own_row;
  };

  void choose_base_rows();
  void choose_slots(Particles& particles, Share& share) const;
  void read_table(Particles& particles, int table);
  int piece_count() const { return header_.snapshot.piece_count; }
  uint64_t& rows(int piece, int table) { return rows_[piece * kTableCount + table]; }

  Context* context_;
  std::filesystem::path folder_;
  PieceHeader header_;
  NamedNumbers state_;
  Counts rows_;
  std::vector<Share> shares_;
  std::array<size_t, kTableCount> columns_read_{};
};

}  // namespace weft
