#include <fmt/format.h>

#include <cmath>

#include "libgadget/core/search.h"
#include "libgadget/io/checksum.h"
#include "libgadget/io/input_piece.h"
#include "libgadget/io/known_datasets.h"

namespace weft {
namespace {

using enum Scalar::Kind;

// Empty for a type that only HDF5 can decode, such as GADGET-4's 16-bit reals and 48-bit IDs.
std::optional<Scalar> standard_scalar(hid_t type) {
  const struct {
    hid_t little;
    hid_t big;
    Scalar::Kind kind;
  } standards[] = {{H5T_IEEE_F32LE, H5T_IEEE_F32BE, real},
                   {H5T_IEEE_F64LE, H5T_IEEE_F64BE, real},
                   {H5T_STD_U8LE, H5T_STD_U8BE, unsigned_integer},
                   {H5T_STD_U16LE, H5T_STD_U16BE, unsigned_integer},
                   {H5T_STD_U32LE, H5T_STD_U32BE, unsigned_integer},
                   {H5T_STD_U64LE, H5T_STD_U64BE, unsigned_integer},
                   {H5T_STD_I8LE, H5T_STD_I8BE, signed_integer},
                   {H5T_STD_I16LE, H5T_STD_I16BE, signed_integer},
                   {H5T_STD_I32LE, H5T_STD_I32BE, signed_integer},
                   {H5T_STD_I64LE, H5T_STD_I64BE, signed_integer}};
  for (const auto& [little, big, kind] : standards) {
    if (H5Tequal(type, little) > 0 || H5Tequal(type, big) > 0) {
      return Scalar{kind, H5Tget_size(type), H5Tget_order(type) != H5Tget_order(H5T_NATIVE_INT)};
    }
  }
  return std::nullopt;
}

// From GADGET-4's attributes, if they describe powers of the file's units.
std::optional<Dimension> stated_dimension(const h5::Dataset& dataset, const Units& units) {
  const auto power = [&](const char* name) {
    return static_cast<int>(std::clamp(dataset.number(name).value_or(0), -64.0, 64.0));
  };
  const Dimension dimension{dataset.number("a_scaling").value_or(0), power("h_scaling"),
                            power("length_scaling"), power("mass_scaling"),
                            power("velocity_scaling")};
  const double ratio = dataset.number("to_cgs").value_or(0) / cgs_factor(dimension, units);
  return std::abs(ratio - 1) < 1e-4 ? std::optional(dimension) : std::nullopt;
}

class Hdf5Piece final : public InputPiece {
 public:
  explicit Hdf5Piece(const std::string& path) : path_(path), file_(h5::File::open(path)) {
    header_ = read_piece_header(file_);
  }

  std::vector<std::string> dataset_names(int type) const override {
    std::vector<std::string> names = file_.group(type_group_name(type)).member_names();
    for (std::string& name : names) name = gadget_name(name);
    return names;
  }

  std::optional<StoredColumn> find(int type, const std::string& name) const override {
    const h5::Group group = file_.group(type_group_name(type));
    for (const std::string& stored_name : {name, other_name(name)}) {
      if (!group.contains(stored_name)) continue;
      if (!group.is_dataset(stored_name)) return StoredColumn{place(type, stored_name)};
      return describe(std::make_shared<h5::Dataset>(group.dataset(stored_name)));
    }
    return std::nullopt;
  }

  void check_datasets() const override {
    InputPiece::check_datasets();
    for (int type = 0; type < kTypeCount; ++type) {
      if (header_.counts[type] > 0 || !file_.contains(type_group_name(type))) continue;
      const auto uncounted = find(type, kCoordinates);
      if (uncounted && uncounted->rows > 0) column(type, kCoordinates, 3);
    }
  }

 private:
  std::string place(int type, const std::string& name) const override {
    return fmt::format("/{}/{}", type_group_name(type), name);
  }

  StoredColumn describe(const std::shared_ptr<h5::Dataset>& dataset) const {
    StoredColumn column{dataset->path()};
    const std::vector<hsize_t> shape = dataset->shape();
    const auto stored_type = std::make_shared<h5::Handle>(dataset->type());
    const H5T_class_t family = H5Tget_class(stored_type->id());
    if (shape.empty() || shape.size() > 2 || (family != H5T_FLOAT && family != H5T_INTEGER)) {
      return column;
    }
    column.rows = shape[0];
    column.components = shape.size() == 2 ? shape[1] : 1;
    column.dimension = stated_dimension(*dataset, header_.snapshot.units);
    if (dataset->has_attribute(kChecksumAttribute)) {
      column.checksums = dataset->array<uint64_t>(kChecksumAttribute);
      if (column.checksums.size() != ceil_div(column.rows, kBlockRows)) {
        throw FileError(column.place + " is damaged: its checksums are for another length");
      }
    }

    const std::optional<Scalar> standard = standard_scalar(stored_type->id());
    column.scalar = standard.value_or(Scalar{family == H5T_FLOAT ? real : signed_integer, 8});
    // HDF5 itself reads on one thread only.
    if (const auto offset = dataset->offset_in(path_); offset && standard) {
      column.extents = {{path_, *offset, column.rows}};
      return column;
    }
    const hid_t wide_type = family == H5T_FLOAT ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64;
    column.produce = [=, components = column.components](RowRange rows, std::byte* bytes) {
      dataset->read_rows(rows.begin, rows.size() * components,
                         standard ? stored_type->id() : wide_type, bytes);
    };
    return column;
  }

  std::string path_;
  h5::File file_;
};

}  // namespace

std::unique_ptr<InputPiece> open_hdf5_piece(const std::string& path) {
  return std::make_unique<Hdf5Piece>(path);
}

}  // namespace weft
