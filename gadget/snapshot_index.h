#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libgadget/comm/context.h"

namespace weft {

// Snapshots.txt: the snapshots that a run has completed, in order of time.
class SnapshotIndex {
 public:
  struct Entry {
    int number;
    double scale_factor;
  };

  static constexpr int kHighestNumber = 999999;

  // Collective, and writes nothing. Refuses a damaged list, and takes in the whole snapshots that a
  // killed run had no time to enter.
  SnapshotIndex(Context& context, std::filesystem::path folder);

  const std::vector<Entry>& entries() const { return entries_; }
  int next_number() const { return entries_.empty() ? 0 : entries_.back().number + 1; }
  std::optional<int> number_at(double scale_factor) const;
  std::string stem(int number) const;
  // Whether the file, as it was read, lacks some of the entries.
  bool is_behind() const { return listed_count_ < entries_.size(); }
  // A snapshot in a folder that holds no other trace of a run.
  const std::optional<std::string>& foreign_file() const { return foreign_file_; }

  // Collective. Empty unless all pieces are there and their headers can be read.
  std::optional<double> read_time(int number) const;

  void add(Entry entry);
  // Deletes the snapshots from this place in the list on.
  void drop_from(size_t first);
  // Makes way for a snapshot, by adding .damaged to the names of any files with its number.
  void set_aside(int number) const;
  void save() const;

 private:
  void adopt_unlisted();
  std::vector<std::filesystem::path> files_of(int number) const;

  Context* context_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  size_t listed_count_ = 0;  // at the start
  std::optional<std::string> foreign_file_;
};

// Throws an InputError that names the line.
std::vector<SnapshotIndex::Entry> parse_snapshot_list(std::string_view text,
                                                      const std::string& file_name);

inline constexpr const char* kUsedParametersFile = "parameters-used.txt";

}  // namespace weft
