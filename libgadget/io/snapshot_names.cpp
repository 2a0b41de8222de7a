#include "libgadget/io/snapshot_names.h"

#include <fmt/format.h>

#include <filesystem>
#include <string_view>

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".hdf5";
constexpr std::string_view kDigits = "0123456789";

std::optional<std::string> find_file(const std::string& path) {
  const std::string stem = without_extension(path);
  for (const std::string& candidate :
       {path, piece_path(stem, 0, 1), piece_path(stem, 0, 2), path + ".0"}) {
    std::error_code unreachable;
    if (fs::is_regular_file(candidate, unreachable)) return candidate;
  }
  return std::nullopt;
}

bool is_first_piece(const fs::path& path) { return without_extension(path).ends_with(".0"); }

// Empty unless exactly one entry of the folder fits.
template <class Fits>
std::optional<std::string> only_entry(const std::string& folder, Fits fits) {
  std::optional<std::string> found;
  std::error_code unreachable;
  for (const auto& entry : fs::directory_iterator(folder, unreachable)) {
    if (!fits(entry.path())) continue;
    if (found) return std::nullopt;
    found = entry.path();
  }
  return found;
}

// PART is only MP-Gadget's default name.
std::optional<std::string> find_bigfile_snapshot(const fs::path& folder,
                                                 const std::string& number) {
  const std::string ending = "_" + number;
  std::error_code unreachable;
  const auto is_snapshot = [&](const fs::path& path) {
    return path.string().ends_with(ending) && fs::is_directory(path / "Header", unreachable) &&
           !fs::exists(path / "FOFGroups", unreachable);
  };
  if (const fs::path usual = folder / ("PART" + ending); is_snapshot(usual)) return usual;
  return only_entry(folder.empty() ? "." : folder, is_snapshot);
}

}  // namespace

std::string without_extension(const std::string& path) {
  const bool has_one = path.ends_with(kExtension) || path.ends_with(".h5");
  return has_one ? path.substr(0, path.rfind('.')) : path;
}

std::string piece_path(const std::string& stem, int piece, int piece_count) {
  return piece_count == 1 ? fmt::format("{}{}", stem, kExtension)
                          : fmt::format("{}.{}{}", stem, piece, kExtension);
}

std::optional<std::string> sibling_piece(const std::string& path, int piece) {
  const std::string name = without_extension(path);
  const size_t dot = name.find_last_not_of(kDigits);
  if (dot == std::string::npos || dot + 1 == name.size() || name[dot] != '.') return std::nullopt;
  return fmt::format("{}.{}{}", name.substr(0, dot), piece, path.substr(name.size()));
}

std::optional<std::string> find_snapshot_file(const std::string& path) {
  // Before a folder, so that the ICs of `weft ic` win over older ones of MP-GenIC.
  if (auto file = find_file(path)) return file;
  std::error_code unreachable;
  if (fs::is_directory(fs::path(path) / "Header", unreachable)) return path;
  if (fs::is_directory(path, unreachable)) return only_entry(path, is_first_piece);
  const std::string name = without_extension(fs::path(path).filename());
  const std::string number = name.substr(name.find_last_not_of(kDigits) + 1);
  const fs::path folder = fs::path(path).parent_path();
  if (auto file = find_file(folder / ("snapdir_" + number) / name)) return file;
  return fs::path(path).filename() == "snap_" + number ? find_bigfile_snapshot(folder, number)
                                                       : std::nullopt;
}

}  // namespace weft
