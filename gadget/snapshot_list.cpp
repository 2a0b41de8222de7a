#include <fmt/format.h>

#include <cmath>

#include "gadget/snapshot_index.h"
#include "libgadget/core/error.h"
#include "libgadget/params/text_file.h"

namespace weft {

std::vector<SnapshotIndex::Entry> parse_snapshot_list(std::string_view text,
                                                      const std::string& file_name) {
  std::vector<SnapshotIndex::Entry> entries;
  int line_number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++line_number;
    const auto words = split_words(line.substr(0, line.find('#')), kBlanks);
    if (words.empty()) continue;
    const double number = parse_number(words.front()).value_or(-1);
    const double a = parse_number(words.back()).value_or(-1);
    const auto last = entries.empty() ? SnapshotIndex::Entry{-1, -1} : entries.back();
    if (words.size() != 2 || number != std::trunc(number) || number <= last.number ||
        number > SnapshotIndex::kHighestNumber || a < 0 || a <= last.scale_factor) {
      throw InputError(fmt::format(
          "{}:{}: expected a snapshot number and a scale factor that both rise; remove the file to "
          "have it rebuilt",
          file_name, line_number));
    }
    entries.push_back({static_cast<int>(number), a});
  }
  return entries;
}

}  // namespace weft
