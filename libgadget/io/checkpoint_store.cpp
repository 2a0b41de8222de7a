#include "libgadget/io/checkpoint_store.h"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "libgadget/io/pending_file.h"
#include "libgadget/io/text_file.h"
#include "libgadget/io/together.h"

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOriginFile = "origin.txt";
constexpr const char* kUnfinished = "partial";
constexpr size_t kKept = 2;

std::string entry_name(int number, double scale_factor) {
  return fmt::format("{:03d}-a{:.9g}", number, scale_factor);
}

std::optional<CheckpointStore::Entry> parse_entry(const fs::path& folder) {
  std::istringstream name(folder.filename());
  CheckpointStore::Entry entry{folder, 0, 0, {}};
  (name >> entry.number).ignore(2) >> entry.scale_factor;
  if (!name || folder.filename() != entry_name(entry.number, entry.scale_factor)) return {};
  return entry;
}

std::optional<CheckpointStore::Origin> read_origin(const Communicator& comm,
                                                   const fs::path& folder) {
  std::ostringstream text;
  if (comm.is_root()) text << std::ifstream(folder / kOriginFile).rdbuf();
  std::istringstream fields(comm.broadcast(text.str()));
  CheckpointStore::Origin origin{};
  if (!(fields >> origin.fingerprint >> std::quoted(origin.path))) return {};
  return origin;
}

}  // namespace

CheckpointStore::CheckpointStore(const Communicator& comm, const fs::path& output_folder)
    : comm_(comm), folder_(output_folder / "checkpoints") {
  for (const std::string& name : list_folder(comm, folder_)) {
    std::optional<Entry> entry = parse_entry(folder_ / name);
    if (!entry) continue;
    entry->origin = read_origin(comm, entry->folder);
    entries_.push_back(*entry);
  }
  std::ranges::sort(entries_, {}, &Entry::number);
}

void CheckpointStore::add(double scale_factor, const std::function<void(const fs::path&)>& fill) {
  const int number = entries_.empty() ? 0 : entries_.back().number + 1;
  const fs::path folder = folder_ / entry_name(number, scale_factor);
  const fs::path unfinished = folder_ / kUnfinished;
  const auto on_root = [&](const std::function<void()>& step) {
    write_together(
        comm_, folder, comm_.is_root() ? step : [] {});
  };
  on_root([&] {
    fs::remove_all(unfinished);
    if (fs::create_directories(folder_)) sync_folder_of(folder_);
    fs::create_directory(unfinished);
  });
  try {
    fill(unfinished);
  } catch (const std::exception&) {
    std::error_code ignored;
    if (comm_.is_root()) fs::remove_all(unfinished, ignored);
    throw;
  }
  on_root([&] {
    fs::rename(unfinished, folder);
    sync_folder_of(folder);
  });
  entries_.push_back({folder, number, scale_factor, read_origin(comm_, folder)});
  const int oldest = entries_[entries_.size() - std::min(kKept, entries_.size())].number;
  remove_if([&](const Entry& entry) { return entry.number < oldest; });
}

void CheckpointStore::add_origin(double scale_factor, const Origin& origin) {
  add(scale_factor, [&](const fs::path& folder) {
    std::ostringstream text;
    text << origin.fingerprint << ' ' << std::quoted(origin.path) << '\n';
    if (comm_.is_root()) replace_text_file(folder / kOriginFile, text.str());
  });
}

void CheckpointStore::remove_if(const std::function<bool(const Entry&)>& is_unwanted) {
  write_together(comm_, folder_, [&] {
    if (!comm_.is_root()) return;
    const fs::path unfinished = folder_ / kUnfinished;
    fs::remove_all(unfinished);
    std::error_code ignored;
    for (const Entry& entry : entries_) {
      if (!is_unwanted(entry) || !fs::exists(entry.folder)) continue;
      fs::rename(entry.folder, unfinished);
      fs::remove_all(unfinished);
    }
    fs::remove(folder_, ignored);  // if it is empty
  });
  std::erase_if(entries_, is_unwanted);
}

}  // namespace weft
