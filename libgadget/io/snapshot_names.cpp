#include "libgadget/io/snapshot_names.h"

#include <fmt/core.h>

#include <filesystem>
#include <string_view>

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".hdf5";
constexpr std::string_view kDigits = "0123456789";

std::string without_extension(const std::string& path) {
  const bool has_one = path.ends_with(kExtension) || path.ends_with(".h5");
  return has_one ? path.substr(0, path.rfind('.')) : path;
}

std::optional<std::string> find_file(const std::string& path) {
  const std::string stem = without_extension(path);
  for (const std::string& candidate :
       {path, piece_path(stem, 0, 1), piece_path(stem, 0, 2), path + ".0"}) {
    std::error_code unreachable;
    if (fs::is_regular_file(candidate, unreachable)) return candidate;
  }
  return std::nullopt;
}

std::optional<std::string> only_first_piece(const std::string& folder) {
  std::optional<std::string> found;
  std::error_code unreachable;
  for (const auto& entry : fs::directory_iterator(folder, unreachable)) {
    if (!without_extension(entry.path()).ends_with(".0")) continue;
    if (found) return std::nullopt;
    found = entry.path();
  }
  return found;
}

}  // namespace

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
  if (fs::is_directory(path, unreachable)) return only_first_piece(path);
  const std::string name = without_extension(fs::path(path).filename());
  const std::string number = name.substr(name.find_last_not_of(kDigits) + 1);
  return find_file(fs::path(path).parent_path() / ("snapdir_" + number) / name);
}

}  // namespace weft
