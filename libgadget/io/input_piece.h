#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libgadget/io/piece_header.h"

namespace weft {

// Rows of a file as the particles hold them.
struct HostParticles {
  std::span<uint64_t> id;
  std::span<Position> position;
  std::span<Vec3f> momentum;
  std::span<float> mass;
};

// One open file of a snapshot. Throws h5::Error for whatever is wrong with it.
class InputPiece {
 public:
  explicit InputPiece(const std::string& path);

  const PieceHeader& header() const { return header_; }

  // That the datasets are there, with the lengths that the header gives.
  void check_datasets() const;
  double total_mass() const;
  // Fills `rows` with the type's particles from `first_row` on.
  void read(int type, uint64_t first_row, const HostParticles& rows);
  bool has_dataset(int type, const std::string& name) const;
  // Fills `values` with `rows` rows of a further dataset.
  void read(int type, const std::string& name, uint64_t first_row, uint64_t rows,
            std::span<float> values) const;

 private:
  void read_positions(const h5::Dataset& dataset, uint64_t first_row, const HostParticles& rows);

  h5::File file_;
  PieceHeader header_;
  std::vector<float> floats_;
  std::vector<double> doubles_;
};

}  // namespace weft
