#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libgadget/io/piece_header.h"
#include "libgadget/io/stored_column.h"

namespace weft {

// One open file of a snapshot, or a whole bigfile. Throws FileError for whatever is wrong with it.
class InputPiece {
 public:
  virtual ~InputPiece() = default;

  const PieceHeader& header() const { return header_; }

  // These three are for types that the piece holds, and use the names of Gadget's HDF5 files.
  virtual std::vector<std::string> dataset_names(int type) const = 0;
  virtual std::optional<StoredColumn> find(int type, const std::string& name) const = 0;
  // Refuses anything but this many numbers for each particle. Masses may come from the table.
  StoredColumn column(int type, const std::string& name, size_t components) const;

  // The parts of the file that no dataset stands for.
  virtual std::vector<std::string> unnamed_parts() const { return {}; }
  // That all a particle needs is there, with the lengths that the header gives.
  virtual void check_datasets() const;

 protected:
  // The place of a dataset, for messages.
  virtual std::string place(int type, const std::string& name) const = 0;

  PieceHeader header_;
};

// Tells the format from the contents.
std::unique_ptr<InputPiece> open_piece(const std::string& path);

std::unique_ptr<InputPiece> open_hdf5_piece(const std::string& path);
// Null if the file does not start as one of Gadget's binary files does.
std::unique_ptr<InputPiece> open_binary_piece(const std::string& path);
std::unique_ptr<InputPiece> open_bigfile(const std::string& folder);

}  // namespace weft
