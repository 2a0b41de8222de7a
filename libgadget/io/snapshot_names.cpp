#include "libgadget/io/snapshot_names.h"

#include <fmt/core.h>

#include <filesystem>
#include <string_view>

namespace weft {
namespace {

constexpr std::string_view kExtension = ".hdf5";

std::string without_extension(const std::string& path) {
  return path.ends_with(kExtension) ? path.substr(0, path.size() - kExtension.size()) : path;
}

}  // namespace

std::string piece_path(const std::string& stem, int piece, int piece_count) {
  return piece_count == 1 ? fmt::format("{}{}", stem, kExtension)
                          : fmt::format("{}.{}{}", stem, piece, kExtension);
}

std::optional<std::string> stem_of_piece(const std::string& path) {
  const std::string name = without_extension(path);
  const size_t dot = name.find_last_not_of("0123456789");
  if (name == path || dot == std::string::npos || dot + 1 == name.size() || name[dot] != '.') {
    return std::nullopt;
  }
  return name.substr(0, dot);
}

std::optional<std::string> find_snapshot_file(const std::string& path) {
  const std::string stem = without_extension(path);
  for (const std::string& candidate : {path, piece_path(stem, 0, 1), piece_path(stem, 0, 2)}) {
    std::error_code unreachable;
    if (std::filesystem::is_regular_file(candidate, unreachable)) return candidate;
  }
  return std::nullopt;
}

}  // namespace weft
