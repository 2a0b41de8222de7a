#include "gadget/snapshot_index.h"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "libgadget/core/error.h"
#include "libgadget/io/group_catalogue.h"
#include "libgadget/io/snapshot_names.h"
#include "libgadget/io/snapshot_reader.h"
#include "libgadget/io/text_file.h"

namespace weft {
namespace {

constexpr const char* kFileName = "Snapshots.txt";

}  // namespace

SnapshotIndex::SnapshotIndex(const Communicator& comm, std::filesystem::path folder)
    : writes_(comm.is_root()), folder_(std::move(folder)) {
  std::ostringstream text;
  if (writes_) text << std::ifstream(folder_ / kFileName).rdbuf();
  std::istringstream lines(comm.broadcast(text.str()));
  int line_number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++line_number;
    std::istringstream fields(line);
    if ((fields >> std::ws).eof() || fields.peek() == '#') continue;
    Entry entry{};
    if (!(fields >> entry.number >> entry.scale_factor) || entry.number < next_number()) {
      throw InputError(fmt::format("{}:{}: expected a rising snapshot number and its scale factor",
                                   (folder_ / kFileName).string(), line_number));
    }
    entries_.push_back(entry);
  }
  for (auto& [number, a] : entries_) a = unrounded_time(comm, stem(number), a);
}

std::string SnapshotIndex::stem(int number) const {
  return folder_ / fmt::format("snap_{:03d}", number);
}

void SnapshotIndex::add(Entry entry) {
  entries_.push_back(entry);
  save();
}

void SnapshotIndex::drop_from(size_t first) {
  const std::vector<Entry> dropped(entries_.begin() + static_cast<ptrdiff_t>(first),
                                   entries_.end());
  if (dropped.empty()) return;
  entries_.resize(first);
  save();
  if (!writes_) return;
  for (const Entry& entry : dropped) {
    remove_catalogue(folder_ / catalogue_name(entry.number));
    std::filesystem::remove(piece_path(stem(entry.number), 0, 1));
    for (int piece = 0; std::filesystem::remove(piece_path(stem(entry.number), piece, 2));) ++piece;
  }
}

void SnapshotIndex::save() const {
  if (!writes_) return;
  std::string text = "# number  a\n";
  for (const auto& [number, a] : entries_) text += fmt::format("{:03d} {}\n", number, a);
  replace_text_file(folder_ / kFileName, text);
}

}  // namespace weft
