#include "gadget/calling_form.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "gadget/fof.h"
#include "gadget/power.h"
#include "gadget/run.h"
#include "libgadget/core/error.h"
#include "libgadget/io/group_catalogue.h"
#include "libgadget/io/snapshot_reader.h"

namespace weft {
namespace {

enum Flag { old_start_flag, resume_flag, start_flag, groups_flag, power_flag };

void check(const CallingForm& form) {
  if (form.flag < old_start_flag || form.flag > power_flag) {
    throw InputError(fmt::format(
        "FLAG is {}, but must be 1 (resume), 2 (start), 3 (find groups) or 4 (measure power)",
        form.flag));
  }
  if (form.snapshot < CallingForm::kInitialConditions) {
    throw InputError(
        fmt::format("SNAPNUM is {}, but must be -1 for the ICs, or more", form.snapshot));
  }
  if (form.flag == groups_flag && form.snapshot == CallingForm::kInitialConditions) {
    throw InputError("FLAG 3 needs the number of a snapshot");
  }
}

std::filesystem::path needed_path(const Params& params, std::string_view name) {
  if (params.text(name).empty()) params.refuse(name, "is needed, with this FLAG and SNAPNUM");
  return params.text(name);
}

bool declares(const std::vector<ParamTable>& tables, std::string_view name) {
  return std::ranges::any_of(tables, [&](ParamTable table) {
    return std::ranges::count(table, name, &ParamSpec::name) > 0;
  });
}

}  // namespace

std::vector<ParamTable> calling_form_parameters(const CallingForm& form) {
  check(form);
  std::vector<ParamTable> tables = run_parameters();
  if (form.flag != power_flag) return tables;
  for (const ParamTable table : power_parameters()) {
    for (const ParamSpec& spec : table) {
      if (!declares(tables, spec.name)) tables.emplace_back(&spec, 1);
    }
  }
  return tables;
}

void calling_form_command(Context& context, Params& params, const CallingForm& form) {
  if (form.flag == resume_flag) return run_command(context, params, {.overwrite = form.overwrite});
  const std::filesystem::path folder = needed_path(params, "OutputDir");
  const std::string source = form.snapshot == CallingForm::kInitialConditions
                                 ? needed_path(params, "InitCondFile")
                                 : folder / fmt::format("snap_{:03d}", form.snapshot);
  if (form.flag == groups_flag) {
    fof_command(context, params, source, folder / catalogue_name(form.snapshot));
  } else if (form.flag == power_flag) {
    const double a = read_header(context, source, params).scale_factor;
    power_command(context, params, source, folder / fmt::format("powerspectrum-{:.4f}.txt", a));
  } else {
    run_command(context, params, {.from = source, .overwrite = form.overwrite});
  }
}

}  // namespace weft
