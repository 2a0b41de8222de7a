#pragma once

#include <filesystem>
#include <string_view>

// Failures are thrown as exceptions that name the file.
namespace weft {

// A reader sees the old text or the new, never a part.
void replace_text_file(const std::filesystem::path& path, std::string_view text);
void append_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace weft
