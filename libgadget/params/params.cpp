#include "libgadget/params/params.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "libgadget/core/error.h"
#include "libgadget/params/syntax.h"
#include "libgadget/params/text_file.h"

namespace weft {
namespace {

// Levenshtein's distance, ignoring case.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> prev(to.size() + 1);
  std::vector<size_t> next(to.size() + 1);
  std::iota(prev.begin(), prev.end(), 0);
  for (const unsigned char letter : from) {
    next[0] = prev[0] + 1;
    for (size_t i = 0; i < to.size(); ++i) {
      const bool same = std::tolower(letter) == std::tolower(to[i]);
      next[i + 1] = std::min({prev[i] + (same ? 0 : 1), prev[i + 1] + 1, next[i] + 1});
    }
    std::swap(prev, next);
  }
  return prev.back();
}

bool is_unset(const ParamValue& value) { return std::holds_alternative<std::monostate>(value); }

}  // namespace

Params::Params(const std::vector<ParamTable>& tables, const std::string& path,
               const std::vector<std::string>& overrides)
    : Params(tables, read_text_file(path, kMaxFileBytes), overrides, path) {}

Params Params::from_text(const std::vector<ParamTable>& tables, std::string_view text,
                         const std::vector<std::string>& overrides, const std::string& file_name) {
  return {tables, text, overrides, file_name};
}

Params::Params(const std::vector<ParamTable>& tables, std::string_view text,
               const std::vector<std::string>& overrides, std::string file_name)
    : file_name_(std::move(file_name)) {
  for (ParamTable table : tables) {
    for (const ParamSpec& spec : table) declare(spec);
  }
  assign(parse_assignments(text, file_name_));
  std::vector<Assignment> from_command_line(overrides.size());
  std::ranges::transform(overrides, from_command_line.begin(), parse_override);
  assign(from_command_line);

  std::vector<std::string> missing;
  for (const Entry& entry : entries_) {
    if (entry.spec.default_text == kRequired && is_unset(entry.value)) {
      missing.emplace_back(entry.spec.name);
    }
  }
  if (!missing.empty()) {
    throw InputError(
        fmt::format("{}: {}: required, but not given", file_name_, boost::join(missing, ", ")));
  }
}

void Params::declare(const ParamSpec& spec) {
  if (find(spec.name) != entries_.size()) {
    throw std::logic_error(fmt::format("two tables declare the parameter {}", spec.name));
  }
  Entry entry{spec, {}, {}};
  if (spec.default_text != kRequired && spec.default_text != kAutomatic) {
    entry.value = parse_value(spec, spec.default_text, fmt::format("default of {}", spec.name));
  }
  entries_.push_back(std::move(entry));
}

void Params::assign(const std::vector<Assignment>& assignments) {
  std::vector<const Assignment*> earlier(entries_.size());
  for (const Assignment& assignment : assignments) {
    const size_t index = find(assignment.name);
    if (index == entries_.size()) refuse_unknown(assignment);
    Entry& entry = entries_[index];
    const std::string context = fmt::format("{}: {}", assignment.place, entry.spec.name);
    if (const Assignment* first = std::exchange(earlier[index], &assignment)) {
      throw InputError(fmt::format("{}: already set at {}", context, first->place));
    }
    entry.value = parse_value(entry.spec, assignment.value, context);
    entry.place = is_unset(entry.value) ? "" : assignment.place;
  }
}

void Params::refuse_unknown(const Assignment& assignment) const {
  constexpr size_t kLongestName = 64;
  const std::string name = assignment.name.substr(0, kLongestName);
  std::string suggestion = "`weft params` lists the known ones";
  size_t nearest = 2 + name.size() / 4;
  for (const Entry& entry : entries_) {
    const size_t distance = edit_distance(name, entry.spec.name);
    if (distance < nearest) {
      nearest = distance;
      suggestion = fmt::format("did you mean {}?", entry.spec.name);
    }
  }
  throw InputError(
      fmt::format("{}: unknown parameter {}; {}", assignment.place, excerpt(name), suggestion));
}

size_t Params::find(std::string_view name) const {
  const auto matches = [&](const Entry& entry) { return boost::iequals(entry.spec.name, name); };
  return std::ranges::find_if(entries_, matches) - entries_.begin();
}

size_t Params::index_of(std::string_view name) const {
  const size_t index = find(name);
  if (index == entries_.size()) {
    throw std::logic_error(fmt::format("no table declares the parameter {}", name));
  }
  return index;
}

template <class T>
const T& Params::get(std::string_view name) const {
  if (const T* value = std::get_if<T>(&entries_[index_of(name)].value)) return *value;
  throw std::logic_error(fmt::format("the parameter {} is unresolved or of another type", name));
}

double Params::real(std::string_view name) const { return get<double>(name); }

int64_t Params::integer(std::string_view name) const { return get<int64_t>(name); }

bool Params::flag(std::string_view name) const { return get<bool>(name); }

const std::string& Params::text(std::string_view name) const { return get<std::string>(name); }

const std::vector<double>& Params::list(std::string_view name) const {
  return get<std::vector<double>>(name);
}

bool Params::given(std::string_view name) const { return !entries_[index_of(name)].place.empty(); }

void Params::refuse(std::string_view name, std::string_view why) const {
  const Entry& entry = entries_[index_of(name)];
  throw InputError(fmt::format("{}: {}: {}", entry.place.empty() ? file_name_ : entry.place,
                               entry.spec.name, why));
}

void Params::resolve(std::string_view name, double value) {
  Entry& entry = entries_[index_of(name)];
  entry.value = parse_value(entry.spec, format_value(value),
                            fmt::format("{}: {}", file_name_, entry.spec.name));
}

void Params::mark_without_effect(std::string_view name) {
  entries_[index_of(name)].spec.has_effect = false;
}

std::string Params::resolved_text() const {
  std::string text;
  for (const Entry& entry : entries_) {
    // Given names without effect stay, because leaving out HydroOn = 0 would turn it on.
    const bool is_in_force = entry.spec.has_effect || !entry.place.empty();
    if (is_in_force && !is_unset(entry.value)) {
      text += format_assignment(entry.spec.name, format_value(entry.value));
    }
  }
  return text;
}

void Params::refuse_changes(std::string_view earlier_text, const std::string& earlier_name) const {
  // Names that only the earlier release knew fall into the last place.
  std::vector<std::optional<std::string>> earlier(entries_.size() + 1);
  for (const Assignment& assignment : parse_assignments(earlier_text, earlier_name)) {
    earlier[find(assignment.name)] = assignment.value;
  }
  for (size_t i = 0; i < entries_.size(); ++i) {
    const auto& [spec, value, place] = entries_[i];
    if (!spec.has_effect || spec.may_change || (!earlier[i] && place.empty())) continue;
    const std::string before = earlier[i].value_or(std::string(spec.default_text));
    const bool was_set = before != kAutomatic && before != kRequired;
    if (was_set && parse_value(spec, before, earlier_name) == value) continue;
    refuse(spec.name,
           fmt::format("is {}, but the run so far has {} ({}); to change it, use another OutputDir "
                       "or --from",
                       excerpt(format_value(value)), excerpt(before), earlier_name));
  }
}

std::vector<std::string> Params::without_effect() const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    if (!entry.spec.has_effect && !entry.place.empty()) names.emplace_back(entry.spec.name);
  }
  return names;
}

}  // namespace weft
