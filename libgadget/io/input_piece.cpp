#include "libgadget/io/input_piece.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "libgadget/io/known_datasets.h"

namespace weft {
namespace {

StoredColumn table_masses(double mass, uint64_t rows) {
  if (!(mass > 0 && mass <= std::numeric_limits<float>::max())) {
    throw FileError(fmt::format("MassTable holds the mass {}", mass));
  }
  return {.place = "MassTable",
          .scalar = {Scalar::Kind::real, sizeof(float)},
          .rows = rows,
          .produce = [mass](RowRange wanted, std::byte* bytes) {
            std::fill_n(reinterpret_cast<float*>(bytes), wanted.size(), static_cast<float>(mass));
          }};
}

std::string shape_text(uint64_t rows, size_t components) {
  return tuple_text(components == 1 ? std::vector{rows} : std::vector<uint64_t>{rows, components});
}

}  // namespace

StoredColumn InputPiece::column(int type, const std::string& name, size_t components) const {
  const uint64_t rows = header_.counts[type];
  if (name == kMasses && header_.mass_table[type] != 0) {
    return table_masses(header_.mass_table[type], rows);
  }
  const std::optional<StoredColumn> found = find(type, name);
  if (!found && name == kMasses) {
    throw FileError(
        fmt::format("type {} has no masses, in MassTable or in {}", type, place(type, name)));
  }
  if (!found) throw FileError(place(type, name) + " is missing");
  if (name == kParticleIds ? !found->scalar.is_integer() : !found->scalar.is_number()) {
    throw FileError(found->place + " must hold " + (name == kParticleIds ? "integers" : "numbers"));
  }
  if (found->rows != rows || found->components != components) {
    throw FileError(fmt::format("{} has the shape {}, but the header calls for {}", found->place,
                                shape_text(found->rows, found->components),
                                shape_text(rows, components)));
  }
  if (name == "InternalEnergy" && header_.holds_entropy) {
    throw FileError(found->place + " holds entropy, as the header's flag says; Weft needs energy");
  }
  return *found;
}

void InputPiece::check_datasets() const {
  for (int type = 0; type < kTypeCount; ++type) {
    if (header_.counts[type] == 0) continue;
    for (const char* name : {kCoordinates, kVelocities}) column(type, name, 3);
    for (const char* name : {kParticleIds, kMasses}) column(type, name, 1);
  }
}

std::unique_ptr<InputPiece> open_piece(const std::string& path) {
  if (std::filesystem::is_directory(path)) return open_bigfile(path);
  if (auto piece = open_binary_piece(path)) return piece;
  if (!h5::File::has_signature(path)) {
    throw FileError("is neither HDF5 nor in one of Gadget's binary formats");
  }
  return open_hdf5_piece(path);
}

}  // namespace weft
