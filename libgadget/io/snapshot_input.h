#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/io/column_loader.h"
#include "libgadget/io/input_piece.h"

namespace weft {

// The pieces of a snapshot in any format, checked against each other. Each rank has an even share
// of each type. Calls that read are collective, and refuse with an InputError on all ranks.
class SnapshotInput {
 public:
  SnapshotInput(Context& context, const std::string& path);

  // Of the file that the header is from.
  const std::string& name() const { return name_; }
  const std::vector<std::string>& paths() const { return paths_; }
  // With the totals that the pieces really hold.
  const PieceHeader& header() const { return header_; }
  RowRange share(int type) const;

  // Of the first piece that holds the type.
  std::vector<std::string> dataset_names(int type) const;
  // Its form and unit. Empty if the type has no such dataset.
  std::optional<StoredColumn> describe(int type, const std::string& dataset) const;
  std::vector<std::string> unnamed_parts() const;

  void load(int type, const std::string& dataset, const Conversion& conversion,
            const RowSink& sink);
  // Fills device memory with this rank's share.
  void load(int type, const std::string& dataset, const Conversion& conversion,
            View<std::byte> rows);

 private:
  void list_pieces(const std::string& path);
  void count_piece(size_t number);
  void check_totals();
  uint64_t count(size_t piece, int type) const { return counts_[piece * kTypeCount + type]; }
  // Calls `use` with the first piece that holds the type, if any does.
  void with_first_piece(int type, const std::function<void(const InputPiece&)>& use) const;

  Context* context_;
  ColumnLoader loader_;
  std::string name_;
  PieceHeader header_;
  std::vector<std::string> paths_;
  Counts counts_;  // of each type in each piece
};

}  // namespace weft
