#include "gadget/snapshot_index.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "libgadget/core/error.h"
#include "libgadget/io/group_catalogue.h"
#include "libgadget/io/pending_file.h"
#include "libgadget/io/snapshot_reader.h"
#include "libgadget/io/text_file.h"
#include "libgadget/step/timeline.h"

namespace weft {
namespace {

constexpr const char* kFileName = "Snapshots.txt";

// Of a name such as snap_003.hdf5 or snap_003.1.hdf5.
std::optional<int> number_in(std::string_view name) {
  constexpr std::string_view kPrefix = "snap_";
  if (!name.starts_with(kPrefix) || !name.ends_with(".hdf5")) return {};
  int number = -1;
  std::from_chars(name.data() + kPrefix.size(), name.data() + name.size(), number);
  const std::string stem = fmt::format("{}{:03d}.", kPrefix, number);
  const bool fits = number >= 0 && number <= SnapshotIndex::kHighestNumber &&
                    name.starts_with(stem) &&
                    name.find_first_not_of("0123456789.", stem.size()) == name.rfind("hdf5");
  return fits ? std::optional(number) : std::nullopt;
}

}  // namespace

SnapshotIndex::SnapshotIndex(Context& context, std::filesystem::path folder)
    : context_(&context), folder_(std::move(folder)) {
  const std::string path = folder_ / kFileName;
  entries_ = parse_snapshot_list(read_text_if_there(context.comm, path), path);
  for (auto& [number, a] : entries_) a = unrounded_time(context.comm, stem(number), a);
  listed_count_ = entries_.size();
  adopt_unlisted();
}

void SnapshotIndex::adopt_unlisted() {
  const std::vector<std::string> names = list_folder(context_->comm, folder_);
  const bool is_own = !entries_.empty() || std::ranges::count(names, kUsedParametersFile) > 0;
  std::set<int> unlisted;
  for (const std::string& name : names) {
    const int number = number_in(name).value_or(-1);
    if (number < next_number()) continue;
    unlisted.insert(number);
    if (!is_own) foreign_file_ = folder_ / name;
  }
  for (const int number : unlisted) {
    const double a = read_time(number).value_or(-1);
    if (a > (entries_.empty() ? -1 : entries_.back().scale_factor)) entries_.push_back({number, a});
  }
}

std::optional<double> SnapshotIndex::read_time(int number) const {
  try {
    return read_header(*context_, stem(number)).time();
  } catch (const InputError&) {
    return {};
  }
}

std::optional<int> SnapshotIndex::number_at(double scale_factor) const {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return same_time(entry.scale_factor, scale_factor); });
  return found == entries_.end() ? std::nullopt : std::optional(found->number);
}

std::string SnapshotIndex::stem(int number) const {
  return folder_ / fmt::format("snap_{:03d}", number);
}

void SnapshotIndex::add(Entry entry) {
  if (entry.number < next_number()) return;
  entries_.push_back(entry);
  save();
}

// Empty but on the root.
std::vector<std::filesystem::path> SnapshotIndex::files_of(int number) const {
  std::vector<std::filesystem::path> files;
  if (!context_->comm.is_root()) return files;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (number_in(entry.path().filename().string()) == number) files.push_back(entry);
  }
  return files;
}

// The files go first, newest first, lest a kill leave some to be taken in again.
void SnapshotIndex::drop_from(size_t first) {
  for (; entries_.size() > first; entries_.pop_back()) {
    if (context_->comm.is_root())
      remove_catalogue(folder_ / catalogue_name(entries_.back().number));
    for (const auto& file : files_of(entries_.back().number)) std::filesystem::remove(file);
  }
}

void SnapshotIndex::set_aside(int number) const {
  for (const auto& file : files_of(number)) {
    std::filesystem::rename(file, file.string() + ".damaged");
    context_->log("Renamed {0} to {0}.damaged", file.string());
  }
}

void SnapshotIndex::save() const {
  if (!context_->comm.is_root()) return;
  std::string text = "# number  a\n";
  for (const auto& [number, a] : entries_) text += fmt::format("{:03d} {}\n", number, a);
  replace_text_file(folder_ / kFileName, text);
}

}  // namespace weft
