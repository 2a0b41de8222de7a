#include "libgadget/io/conversions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>

namespace weft {
namespace {

// Coordinates further out than this are not unwrapped ones, but in another unit than the box.
constexpr double kMaxBoxesOutside = 16;
constexpr double kMaxFloat = std::numeric_limits<float>::max();

struct Allowed {
  double least;
  double most;
  std::string quantity;
  std::string remark = {};

  // False for NaN too.
  bool holds(double value) const { return value >= least && value <= most; }
};

// `values` are whole rows from `first_row` on.
void check_rows(std::span<const double> values, size_t components, uint64_t first_row,
                const Allowed& allowed) {
  const auto is_bad = [&](double value) { return !allowed.holds(value); };
  // Counting is vectorised, and searching is not.
  if (std::count_if(values.begin(), values.end(), is_bad) == 0) return;
  const size_t row = (std::ranges::find_if(values, is_bad) - values.begin()) / components;
  const std::string text =
      fmt::format("{:g}", fmt::join(values.subspan(row * components, components), ", "));
  throw BadRow(first_row + row,
               fmt::format("the {} {}{}", allowed.quantity,
                           components > 1 ? "(" + text + ")" : text, allowed.remark));
}

template <size_t kComponents, class Convert>
Conversion checked_conversion(const Allowed& allowed, Convert convert) {
  using To = decltype(convert(0.0));
  return {kComponents, sizeof(To),
          [=](Scalar scalar, const std::byte* values, RowRange rows, std::byte* converted) {
            constexpr size_t kRows = 512;
            std::array<double, kRows * kComponents> buffer;
            for (size_t row = 0; row < rows.size(); row += kRows) {
              const std::span reals(buffer.data(),
                                    std::min(kRows, rows.size() - row) * kComponents);
              scalar.convert(values + row * kComponents * scalar.bytes, reals);
              check_rows(reals, kComponents, rows.begin + row, allowed);
              std::transform(reals.begin(), reals.end(),
                             reinterpret_cast<To*>(converted) + row * kComponents, convert);
            }
          }};
}

}  // namespace

Conversion id_conversion() {
  return {1, sizeof(uint64_t),
          [](Scalar scalar, const std::byte* values, RowRange rows, std::byte* converted) {
            // A negative ID is a counter that has wrapped.
            scalar.kind = Scalar::Kind::unsigned_integer;
            scalar.convert(values, std::span(reinterpret_cast<uint64_t*>(converted), rows.size()));
          }};
}

Conversion position_conversion(double box) {
  const double limit = kMaxBoxesOutside * box;
  return checked_conversion<3>({-limit, limit, "position", fmt::format(", with BoxSize = {}", box)},
                               [box](double coordinate) {
                                 return to_position({coordinate, 0, 0}, box).x;
                               });
}

Conversion momentum_conversion(double factor) {
  const double limit = kMaxFloat / factor;
  return checked_conversion<3>({-limit, limit, "velocity"}, [factor](double velocity) {
    return static_cast<float>(velocity * factor);
  });
}

Conversion mass_conversion() {
  return checked_conversion<1>({0, kMaxFloat, "mass"},
                               [](double mass) { return static_cast<float>(mass); });
}

}  // namespace weft
