#include "libgadget/params/spec.h"

#include <fmt/format.h>

#include <boost/algorithm/string/join.hpp>
#include <cmath>

#include "libgadget/params/syntax.h"
#include "libgadget/params/text_file.h"

namespace weft {
namespace {

std::string as_comment(std::string_view text) {
  constexpr size_t kWidth = 100;
  std::string comment;
  std::string line = "#";
  for (std::string_view word : split_words(text, " ")) {
    if (line.size() + 1 + word.size() > kWidth) {
      comment += line + '\n';
      line.resize(1);
    }
    line += fmt::format(" {}", word);
  }
  return comment + line + '\n';
}

std::string describe(const ParamSpec& spec) {
  std::string about(spec.meaning);
  if (!spec.unit.empty()) about += fmt::format(" Unit: {}.", spec.unit);
  const std::string range = spec.type == ParamType::flag ? "0 or 1" : spec.range.describe();
  if (!range.empty()) about += fmt::format(" Allowed: {}.", range);
  if (spec.may_change) about += " May change on a resume.";
  const bool has_default = spec.default_text != kRequired && spec.default_text != kAutomatic;
  return fmt::format("{}{}{}\n", as_comment(about), has_default ? "" : "# ",
                     format_assignment(spec.name, spec.default_text));
}

}  // namespace

bool ParamRange::contains(double value) const {
  return (excludes_min ? value > min : value >= min) && value <= max;
}

std::string ParamRange::describe() const {
  const std::string lower = fmt::format("{} {}", excludes_min ? "above" : "at least", min);
  const std::string upper = fmt::format("at most {}", max);
  if (std::isinf(min)) return std::isinf(max) ? "" : upper;
  return std::isinf(max) ? lower : lower + " and " + upper;
}

std::string describe_parameters(const std::vector<ParamTable>& tables) {
  std::string text;
  std::vector<std::string> without_effect;
  for (ParamTable table : tables) {
    for (const ParamSpec& spec : table) {
      if (spec.has_effect) {
        text += describe(spec);
      } else {
        without_effect.emplace_back(spec.name);
      }
    }
  }
  if (!without_effect.empty()) {
    text += as_comment(fmt::format(
        "These names of MP-Gadget's are accepted and have no effect, except that a value which "
        "asks for physics that Weft lacks is refused: {}.",
        boost::join(without_effect, ", ")));
  }
  return text;
}

}  // namespace weft
