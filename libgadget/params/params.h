#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "libgadget/params/spec.h"
#include "libgadget/params/value.h"

namespace weft {

struct Assignment;

// The checked values of a command's parameters. Bad input throws an InputError that names file,
// line and key; asking for a name or type that no table declares is a std::logic_error.
class Params {
 public:
  static constexpr size_t kMaxFileBytes = size_t{1} << 20;

  // Each override is `Name=value`, and wins over the file.
  Params(const std::vector<ParamTable>& tables, const std::string& path,
         const std::vector<std::string>& overrides = {});
  static Params from_text(const std::vector<ParamTable>& tables, std::string_view text,
                          const std::vector<std::string>& overrides = {},
                          const std::string& file_name = "parameters");

  // An automatic parameter has a value once it is given or resolved.
  double real(std::string_view name) const;
  int64_t integer(std::string_view name) const;
  bool flag(std::string_view name) const;
  const std::string& text(std::string_view name) const;
  const std::vector<double>& list(std::string_view name) const;

  // Whether the user chose the value.
  bool given(std::string_view name) const;

  [[noreturn]] void refuse(std::string_view name, std::string_view why) const;

  // Records the number or flag that the program chose in place of the default.
  void resolve(std::string_view name, double value);
  // Records that the other settings leave this parameter unused.
  void mark_without_effect(std::string_view name);

  // A parameter file of the values in force.
  std::string resolved_text() const;
  // The given names that change nothing.
  std::vector<std::string> without_effect() const;
  // Refuses, by name, a value that may not change and differs from an earlier resolved_text.
  void refuse_changes(std::string_view earlier_text, const std::string& earlier_name) const;

 private:
  struct Entry {
    ParamSpec spec;
    ParamValue value;
    std::string place;  // empty unless given
  };

  Params(const std::vector<ParamTable>& tables, std::string_view text,
         const std::vector<std::string>& overrides, std::string file_name);

  void declare(const ParamSpec& spec);
  void assign(const std::vector<Assignment>& assignments);
  [[noreturn]] void refuse_unknown(const Assignment& assignment) const;
  // The size of entries_ if the name is unknown.
  size_t find(std::string_view name) const;
  size_t index_of(std::string_view name) const;
  template <class T>
  const T& get(std::string_view name) const;

  std::string file_name_;
  std::vector<Entry> entries_;
};

}  // namespace weft
