#include "libgadget/params/syntax.h"

#include <fmt/format.h>

#include <algorithm>

#include "libgadget/core/error.h"
#include "libgadget/params/text_file.h"

namespace weft {
namespace {

constexpr std::string_view kSeparators = " \t=";
constexpr std::string_view kCommentMarks = "#%";

bool starts_with_quote(std::string_view text) {
  return text.starts_with('"') || text.starts_with('\'');
}

std::string_view before_any(std::string_view text, std::string_view marks) {
  return trim(text.substr(0, text.find_first_of(marks)));
}

Assignment parse_line(std::string_view line, std::string_view comment_marks,
                      const std::string& place) {
  line = trim(line);
  const std::string_view name = before_any(before_any(line, comment_marks), kSeparators);
  const auto refusal = [&](std::string_view why) {
    return InputError(fmt::format("{}: {}: {}", place, excerpt(name), why));
  };
  line.remove_prefix(std::min(line.find_first_not_of(kSeparators, name.size()), line.size()));

  std::string_view value = before_any(line, comment_marks);
  if (value.empty()) throw refusal("has no value");
  if (starts_with_quote(line)) {
    const size_t close = line.find(line.front(), 1);
    if (close == std::string_view::npos) throw refusal("the closing quote is missing");
    if (!before_any(line.substr(close + 1), comment_marks).empty()) {
      throw refusal("text follows the closing quote");
    }
    value = line.substr(1, close - 1);
  }
  return {std::string(name), std::string(value), place};
}

}  // namespace

std::vector<Assignment> parse_assignments(std::string_view text, std::string_view file_name) {
  std::vector<Assignment> assignments;
  int number = 0;
  for (std::string_view line : split_lines(text)) {
    ++number;
    if (before_any(line, kCommentMarks).empty()) continue;
    assignments.push_back(parse_line(line, kCommentMarks, fmt::format("{}:{}", file_name, number)));
  }
  return assignments;
}

Assignment parse_override(std::string_view text) { return parse_line(text, "", "--set"); }

std::string format_assignment(std::string_view name, std::string_view value) {
  const bool is_plain = !value.empty() && value == before_any(value, kCommentMarks) &&
                        !starts_with_quote(value) && !value.starts_with('=');
  if (is_plain) return fmt::format("{} = {}\n", name, value);
  const char quote = value.find('"') == std::string_view::npos ? '"' : '\'';
  return fmt::format("{0} = {1}{2}{1}\n", name, quote, value);
}

}  // namespace weft
