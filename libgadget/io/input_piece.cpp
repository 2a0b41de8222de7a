#include "libgadget/io/input_piece.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace weft {
namespace {

// Coordinates further out than this are not unwrapped ones, but in another unit than the box.
constexpr double kMaxBoxesOutside = 16;
constexpr float kMaxFloat = std::numeric_limits<float>::max();

// Applies `convert` to all rows on all threads, and refuses the first for which it returns false.
template <class Convert, class Explain>
void convert_rows(std::span<const uint64_t> ids, const h5::Dataset& dataset, Convert convert,
                  Explain explain) {
  constexpr size_t kLeastThreadedRows = size_t{1} << 14;
  size_t first_bad = ids.size();
#pragma omp parallel for reduction(min : first_bad) if (ids.size() >= kLeastThreadedRows)
  for (size_t row = 0; row < ids.size(); ++row) {
    if (!convert(row)) first_bad = std::min(first_bad, row);
  }
  if (first_bad < ids.size()) {
    throw h5::Error(fmt::format("{}: the particle with ID {} has {}", dataset.path(),
                                ids[first_bad], explain(first_bad)));
  }
}

// False for NaN too.
template <class Real>
bool within(Vec3<Real> vector, Real limit) {
  return std::abs(vector.x) <= limit && std::abs(vector.y) <= limit && std::abs(vector.z) <= limit;
}

template <class Real>
std::string to_text(Vec3<Real> vector) {
  return fmt::format("({}, {}, {})", vector.x, vector.y, vector.z);
}

void read_ids(const h5::Dataset& dataset, uint64_t first_row, std::span<uint64_t> ids) {
  // Signed IDs that have wrapped stay distinct; HDF5's own conversion would make them all 0.
  if (dataset.holds<int64_t>() || dataset.holds<int32_t>()) {
    dataset.read(first_row, std::span(reinterpret_cast<int64_t*>(ids.data()), ids.size()));
  } else {
    dataset.read(first_row, ids);
  }
  if (dataset.holds<int32_t>()) {
    for (uint64_t& id : ids) id = static_cast<uint32_t>(id);
  }
}

template <class Real>
void read_positions_as(const h5::Dataset& dataset, uint64_t first_row, double box,
                       std::vector<Real>& values, const HostParticles& rows) {
  values.resize(3 * rows.id.size());
  dataset.read(first_row, std::span(values));
  const auto coordinates = [&](size_t row) {
    return Vec3d{values[3 * row], values[3 * row + 1], values[3 * row + 2]};
  };
  convert_rows(
      rows.id, dataset,
      [&](size_t row) {
        if (!within(coordinates(row), kMaxBoxesOutside * box)) return false;
        rows.position[row] = to_position(coordinates(row), box);
        return true;
      },
      [&](size_t row) {
        return fmt::format("the position {}, in a box of {}", to_text(coordinates(row)), box);
      });
}

void read_momenta(const h5::Dataset& dataset, uint64_t first_row, double scale_factor,
                  const HostParticles& rows) {
  dataset.read(first_row,
               std::span(reinterpret_cast<float*>(rows.momentum.data()), 3 * rows.id.size()));
  const double factor = std::pow(scale_factor, 1.5);
  convert_rows(
      rows.id, dataset,
      [&](size_t row) {
        const Vec3f momentum = vec_cast<float>(vec_cast<double>(rows.momentum[row]) * factor);
        if (!within(momentum, kMaxFloat)) return false;
        rows.momentum[row] = momentum;
        return true;
      },
      [&](size_t row) { return "the velocity " + to_text(rows.momentum[row]); });
}

void read_masses(const h5::Dataset& dataset, uint64_t first_row, const HostParticles& rows) {
  dataset.read(first_row, rows.mass);
  convert_rows(
      rows.id, dataset,
      [&](size_t row) { return rows.mass[row] >= 0 && rows.mass[row] <= kMaxFloat; },
      [&](size_t row) { return fmt::format("the mass {}", rows.mass[row]); });
}

void check_shape(const h5::Dataset& dataset, const std::vector<hsize_t>& expected) {
  if (dataset.shape() != expected) {
    throw h5::Error(fmt::format("{} has the shape {}, but NumPart_ThisFile calls for {}",
                                dataset.path(), tuple_text(dataset.shape()), tuple_text(expected)));
  }
}

}  // namespace

InputPiece::InputPiece(const std::string& path)
    : file_(h5::File::open(path)), header_(read_piece_header(file_)) {}

void InputPiece::check_datasets() const {
  for (int type = 0; type < kTypeCount; ++type) {
    const hsize_t count = header_.counts[type];
    if (count == 0 && !file_.contains(type_group_name(type))) continue;
    const h5::Group group = file_.group(type_group_name(type));
    if (count == 0 && (!group.contains("Coordinates") ||
                       group.dataset("Coordinates").shape() == std::vector<hsize_t>{0})) {
      continue;
    }
    check_shape(group.dataset("Coordinates"), {count, 3});
    if (count == 0) continue;
    check_shape(group.dataset("Velocities"), {count, 3});
    const h5::Dataset ids = group.dataset("ParticleIDs");
    check_shape(ids, {count});
    if (!ids.holds_integers()) throw h5::Error(ids.path() + " must hold integers");
    if (header_.mass_table[type] > 0) continue;
    if (!group.contains("Masses")) {
      throw h5::Error(group.path() + " has no masses, in MassTable or in a dataset Masses");
    }
    check_shape(group.dataset("Masses"), {count});
  }
}

double InputPiece::total_mass() const {
  constexpr uint64_t kChunkRows = uint64_t{1} << 18;
  double total = 0;
  for (int type = 0; type < kTypeCount; ++type) {
    const uint64_t count = header_.counts[type];
    total += header_.mass_table[type] * static_cast<double>(count);
    if (header_.mass_table[type] > 0) continue;
    for (uint64_t first = 0; first < count; first += kChunkRows) {
      std::vector<uint64_t> ids(std::min(kChunkRows, count - first));
      std::vector<float> masses(ids.size());
      const h5::Group group = file_.group(type_group_name(type));
      read_ids(group.dataset("ParticleIDs"), first, ids);
      read_masses(group.dataset("Masses"), first, {ids, {}, {}, masses});
      total = std::accumulate(masses.begin(), masses.end(), total);
    }
  }
  return total;
}

void InputPiece::read(int type, uint64_t first_row, const HostParticles& rows) {
  const h5::Group group = file_.group(type_group_name(type));
  read_ids(group.dataset("ParticleIDs"), first_row, rows.id);
  read_positions(group.dataset("Coordinates"), first_row, rows);
  read_momenta(group.dataset("Velocities"), first_row, header_.snapshot.scale_factor, rows);
  if (header_.mass_table[type] > 0) {
    std::ranges::fill(rows.mass, static_cast<float>(header_.mass_table[type]));
  } else {
    read_masses(group.dataset("Masses"), first_row, rows);
  }
}

bool InputPiece::has_dataset(int type, const std::string& name) const {
  return header_.counts[type] > 0 && file_.group(type_group_name(type)).contains(name);
}

void InputPiece::read(int type, const std::string& name, uint64_t first_row, uint64_t rows,
                      std::span<float> values) const {
  const h5::Dataset dataset = file_.group(type_group_name(type)).dataset(name);
  std::vector<hsize_t> shape{header_.counts[type]};
  if (values.size() > rows) shape.push_back(values.size() / rows);
  check_shape(dataset, shape);
  dataset.read(first_row, values);
}

// In the file's own precision, since HDF5 converts slowly.
void InputPiece::read_positions(const h5::Dataset& dataset, uint64_t first_row,
                                const HostParticles& rows) {
  if (dataset.holds<float>()) {
    read_positions_as(dataset, first_row, header_.snapshot.box, floats_, rows);
  } else {
    read_positions_as(dataset, first_row, header_.snapshot.box, doubles_, rows);
  }
}

}  // namespace weft
