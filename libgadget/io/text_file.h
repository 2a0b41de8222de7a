#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "libgadget/comm/communicator.h"

// Failures are thrown as exceptions that name the file.
namespace weft {

// A reader sees the old text or the new, never a part.
void replace_text_file(const std::filesystem::path& path, std::string_view text);
void append_text_file(const std::filesystem::path& path, std::string_view text);

// As the root reads it, or empty if there is no such file. Collective; throws InputError.
std::string read_text_if_there(const Communicator& comm, const std::filesystem::path& path);

}  // namespace weft
