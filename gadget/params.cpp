#include "gadget/params.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include "libgadget/params/syntax.h"
#include "libgadget/params/text_file.h"

namespace weft {

Params load_params(const Communicator& comm, const std::vector<ParamTable>& tables,
                   const std::string& path, const std::vector<std::string>& overrides) {
  std::string text;
  comm.agree([&] {
    if (comm.is_root()) text = read_text_file(path, Params::kMaxFileBytes);
  });
  return Params::from_text(tables, comm.broadcast(text), overrides, path);
}

std::string params_text(const std::vector<ParamTable>& tables,
                        const std::vector<std::string>& overrides) {
  std::vector<ParamSpec> specs;
  for (const ParamTable table : tables) specs.insert(specs.end(), table.begin(), table.end());

  // Checks the overrides as a command would, except that nothing is required.
  std::vector<ParamSpec> optional_specs = specs;
  for (ParamSpec& spec : optional_specs) {
    if (spec.default_text == kRequired) spec.default_text = kAutomatic;
  }
  Params::from_text({optional_specs}, "", overrides);

  std::vector<Assignment> assignments(overrides.size());
  std::ranges::transform(overrides, assignments.begin(), parse_override);
  for (ParamSpec& spec : specs) {
    for (const Assignment& assignment : assignments) {
      if (boost::iequals(spec.name, assignment.name)) spec.default_text = assignment.value;
    }
  }
  return describe_parameters({specs});
}

void report_unused(const Context& context, const Params& params) {
  const auto unused = params.without_effect();
  if (!unused.empty()) context.log("Without effect: {}", boost::join(unused, ", "));
}

}  // namespace weft
