#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What parameter files and tables share: lines, words and numbers.
namespace weft {

inline constexpr std::string_view kBlanks = " \t";

// Refuses a file that cannot be read, is not text, or is longer than `max_bytes`.
std::string read_text_file(const std::string& path, size_t max_bytes);

// Lines end in LF, CRLF or CR. A byte-order mark is dropped; blank lines are kept for counting.
std::vector<std::string_view> split_lines(std::string_view text);

// The non-empty pieces between any of the separators.
std::vector<std::string_view> split_words(std::string_view text, std::string_view separators);

std::string_view trim(std::string_view text);

// Empty unless the whole word is one finite number.
std::optional<double> parse_number(std::string_view word);

// The user's text in quotes for a message: shortened, and with invisible bytes spelt out.
std::string excerpt(std::string_view text);

}  // namespace weft
