#include "gadget/output_files.h"

#include <filesystem>

#include "libgadget/core/error.h"
#include "libgadget/io/pending_file.h"
#include "libgadget/io/snapshot_input.h"

namespace weft {
namespace {

namespace fs = std::filesystem;

void check_output(const std::string& out, const std::vector<std::string>& others) {
  std::error_code missing;
  for (const std::string& other : others) {
    if (fs::equivalent(other, out, missing) ||
        fs::absolute(other).lexically_normal() == fs::absolute(out).lexically_normal()) {
      throw InputError(
          fmt::format("{}: the output would replace {}; give it another name", out, other));
    }
  }
  if (fs::exists(out, missing) && !fs::is_regular_file(out, missing)) {
    throw InputError(out + ": is not a plain file");
  }
}

}  // namespace

void check_output_files(Context& context, const std::string& snapshot,
                        const std::vector<std::string>& outputs) {
  std::vector<std::string> taken = SnapshotInput(context, snapshot).paths();
  context.comm.agree([&] {
    for (const std::string& out : outputs) {
      check_output(out, taken);
      taken.push_back(out);
    }
  });
}

void prepare_folder_of(const Communicator& comm, const std::string& file) {
  prepare_output_folder(comm, fs::absolute(file).parent_path());
}

}  // namespace weft
