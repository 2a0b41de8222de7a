#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "libgadget/io/stored_column.h"

// The container of MP-Gadget's files: a folder for each block, with a text header and raw data.
// Failures are thrown as FileError, or as an InputError that names the file.
namespace weft::bigfile {

bool has_block(const std::filesystem::path& root, const std::string& block);

// Also checks that the data files have the lengths that the block's header gives.
StoredColumn open_block(const std::filesystem::path& root, const std::string& block);

// The numeric attributes of a block.
class Attributes {
 public:
  Attributes(const std::filesystem::path& root, const std::string& block);

  bool contains(const std::string& name) const { return lines_.contains(name); }
  // Of double or uint64_t.
  template <class T>
  std::vector<T> array(const std::string& name) const;
  std::optional<double> number(const std::string& name) const;

 private:
  std::string place_;
  std::map<std::string, std::string> lines_;
};

}  // namespace weft::bigfile
