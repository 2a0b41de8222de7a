#include "libgadget/io/output_piece.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft {
namespace {

// Converted rows are still in the cache when the system copies them.
constexpr uint64_t kRowsPerWrite = uint64_t{1} << 15;
constexpr uint64_t kRowsPerWriteBack = 16 * kRowsPerWrite;

// pynbody parses this text, and needs some after the last exponent.
std::string describe_unit(const Dimension& dimension) {
  std::string text;
  for (const auto& [symbol, power] :
       {std::pair{"U_L", dimension.length}, {"U_M", dimension.mass}, {"U_V", dimension.velocity}}) {
    if (power != 0) text += fmt::format("{}^{} ", symbol, power);
  }
  return text + "[cgs]";
}

// Both GADGET-4's and EAGLE's attributes: without the second, pynbody guesses the power of a.
void write_dimension(const h5::Dataset& dataset, const Dimension& dimension, const Units& units) {
  const double to_cgs = std::pow(units.length_cm, dimension.length) *
                        std::pow(units.mass_g, dimension.mass) *
                        std::pow(units.velocity_cm_s, dimension.velocity);
  dataset.set("a_scaling", dimension.a);
  dataset.set<double>("h_scaling", dimension.h);
  dataset.set<double>("length_scaling", dimension.length);
  dataset.set<double>("mass_scaling", dimension.mass);
  dataset.set<double>("velocity_scaling", dimension.velocity);
  dataset.set("to_cgs", to_cgs);
  dataset.set("aexp-scale-exponent", dimension.a);
  dataset.set<double>("h-scale-exponent", dimension.h);
  dataset.set("CGSConversionFactor", to_cgs);
  dataset.set_text("VarDescription", describe_unit(dimension));
}

hid_t stored_type(Element element) {
  if (element == Element::uint64) return h5::native_type<uint64_t>();
  return element == Element::float32 ? h5::native_type<float>() : h5::native_type<double>();
}

template <class From, class To>
const To* scaled(std::span<const uint32_t> words, double factor, std::vector<To>& converted) {
  converted.resize(words.size());
  std::transform(words.begin(), words.end(), converted.begin(), [factor](uint32_t word) {
    return static_cast<To>(std::bit_cast<From>(word) * factor);
  });
  return converted.data();
}

void write_rows(const h5::Dataset& dataset, const OutputPiece::Dataset& source, uint64_t rows,
                const PendingFile& file) {
  const DatasetSpec& spec = source.spec;
  std::vector<float> floats;
  std::vector<double> doubles;
  for (uint64_t first = 0; first < rows; first += kRowsPerWrite) {
    const uint64_t count = std::min(kRowsPerWrite, rows - first);
    const std::span words(source.words + first * spec.words(), count * spec.words());
    const void* values = words.data();
    if (spec.element == Element::fixed_point) {
      values = scaled<uint32_t>(words, spec.factor, doubles);
    } else if (spec.element == Element::float32 && spec.factor != 1) {
      values = scaled<float>(words, spec.factor, floats);
    }
    dataset.write_rows(first, count * spec.components, stored_type(spec.element), values);
    if ((first + count) % kRowsPerWriteBack == 0) file.start_write_back();
  }
}

}  // namespace

PendingFile write_piece(const OutputPiece& piece) {
  PendingFile pending(piece.path);
  h5::File file = h5::File::create(pending.temporary_path());
  write_piece_header(file, piece.header);
  for (const OutputPiece::Dataset& source : piece.datasets) {
    const std::string name = type_group_name(source.type);
    const h5::Group group = file.contains(name) ? file.group(name) : file.create_group(name);
    const uint64_t rows = piece.header.counts[source.type];
    const h5::Dataset dataset = group.create_dataset(
        source.spec.name, stored_type(source.spec.element), rows, source.spec.components);
    write_dimension(dataset, source.spec.dimension, piece.header.snapshot.units);
    write_rows(dataset, source, rows, pending);
  }
  file.close();
  pending.sync();
  return pending;
}

}  // namespace weft
