#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

enum class ParamType { integer, real, flag, text, list };

// Defaults that are not values. An automatic parameter is unset until the program resolves it;
// as in MP-Gadget, a file may also ask for that with -1.
inline constexpr std::string_view kRequired = "(required)";
inline constexpr std::string_view kAutomatic = "(automatic)";

// The numbers that a parameter, or each entry of a list, may take.
struct ParamRange {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  bool excludes_min = false;

  static constexpr ParamRange at_least(double min) { return {.min = min}; }
  static constexpr ParamRange above(double min) { return {.min = min, .excludes_min = true}; }
  static constexpr ParamRange between(double min, double max) { return {min, max, false}; }
  static constexpr ParamRange above_up_to(double min, double max) { return {min, max, true}; }

  bool contains(double value) const;
  std::string describe() const;  // empty if unbounded
};

inline constexpr ParamRange kPositive = ParamRange::above(0);
inline constexpr ParamRange kNotNegative = ParamRange::at_least(0);

// A row of a module's table, such as
//   {"TimeMax", ParamType::real, "1", "", "Scale factor at which the run ends.", kPositive}
struct ParamSpec {
  std::string_view name;
  ParamType type = ParamType::real;
  std::string_view default_text = kRequired;
  std::string_view unit = {};
  std::string_view meaning = {};
  ParamRange range = {};
  bool has_effect = true;
  bool may_change = false;  // when a run resumes
};

using ParamTable = std::span<const ParamSpec>;

// A parameter that has no bearing on the physics, so that a run may resume with another value.
constexpr ParamSpec changeable(ParamSpec spec) {
  spec.may_change = true;
  return spec;
}

// A name that MP-Gadget's files may hold: its value is checked, and changes nothing.
constexpr ParamSpec accepted(std::string_view name, ParamType type) {
  return {.name = name, .type = type, .default_text = kAutomatic, .has_effect = false};
}

// The tables as a commented parameter file that sets every default.
std::string describe_parameters(const std::vector<ParamTable>& tables);

}  // namespace weft
