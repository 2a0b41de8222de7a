#include "libgadget/params/value.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "libgadget/core/error.h"
#include "libgadget/params/text_file.h"

namespace weft {
namespace {

class ValueParser {
 public:
  ValueParser(const ParamSpec& spec, std::string_view context) : spec_(spec), context_(context) {}

  double real(std::string_view word) const {
    const std::optional<double> value = parse_number(word);
    if (!value) refuse(word, "a finite number");
    if (!spec_.range.contains(*value)) refuse(word, "a value " + spec_.range.describe());
    return *value;
  }

  int64_t integer(std::string_view word) const {
    const double value = real(word);
    if (value != std::trunc(value)) refuse(word, "a whole number");
    // From here on a double skips whole numbers.
    if (std::abs(value) >= 0x1p53) refuse(word, "a whole number below 2^53");
    return static_cast<int64_t>(value);
  }

  bool flag(std::string_view word) const {
    const auto is = [&](std::string_view spelling) { return boost::iequals(word, spelling); };
    if (parse_number(word) == 1.0 || is("true") || is("yes") || is("on")) return true;
    if (parse_number(word) == 0.0 || is("false") || is("no") || is("off")) return false;
    refuse(word, "0 or 1");
  }

  std::vector<double> list(std::string_view text) const {
    std::vector<double> values;
    for (std::string_view word : split_words(text, " \t,")) values.push_back(real(word));
    return values;
  }

 private:
  [[noreturn]] void refuse(std::string_view word, std::string_view expected) const {
    throw InputError(fmt::format("{}: expected {}, found {}", context_, expected, excerpt(word)));
  }

  const ParamSpec& spec_;
  std::string_view context_;
};

bool asks_for_automatic(const ParamSpec& spec, std::string_view text) {
  if (spec.default_text != kAutomatic || parse_number(text) != -1.0) return false;
  return spec.type == ParamType::flag || (spec.type != ParamType::list && !spec.range.contains(-1));
}

struct ValueFormatter {
  std::string operator()(std::monostate) const { return std::string(kAutomatic); }
  std::string operator()(bool flag) const { return flag ? "1" : "0"; }
  std::string operator()(const std::vector<double>& list) const {
    return fmt::format("{}", fmt::join(list, ", "));
  }
  std::string operator()(const auto& value) const { return fmt::format("{}", value); }
};

}  // namespace

ParamValue parse_value(const ParamSpec& spec, std::string_view text, std::string_view context) {
  if (asks_for_automatic(spec, text)) return {};
  const ValueParser parser(spec, context);
  switch (spec.type) {
    case ParamType::integer:
      return parser.integer(trim(text));
    case ParamType::real:
      return parser.real(trim(text));
    case ParamType::flag:
      return parser.flag(trim(text));
    case ParamType::list:
      return parser.list(text);
    case ParamType::text:
      break;
  }
  if (text.empty() && spec.default_text == kRequired) {
    throw InputError(fmt::format("{}: must not be empty", context));
  }
  return std::string(text);
}

std::string format_value(const ParamValue& value) { return std::visit(ValueFormatter{}, value); }

}  // namespace weft
