#include "gadget/output_files.h"

#include <filesystem>

#include "libgadget/core/error.h"
#include "libgadget/io/h5.h"
#include "libgadget/io/input_piece.h"
#include "libgadget/io/pending_file.h"
#include "libgadget/io/piece_header.h"
#include "libgadget/io/snapshot_input.h"

namespace weft {
namespace {

namespace fs = std::filesystem;

enum class Contents { particles, groups, other };

Contents contents_of(const std::string& path) {
  try {
    if (!h5::File::has_signature(path)) {
      return open_binary_piece(path) != nullptr ? Contents::particles : Contents::other;
    }
    const h5::File file = h5::File::open(path);
    if (!file.contains("Header")) return Contents::other;
    return file.contains("Group") ? Contents::groups : Contents::particles;
  } catch (const FileError&) {
    return Contents::other;
  }
}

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

void check_catalogue_files(const Communicator& comm, const std::vector<std::string>& outputs) {
  comm.agree([&] {
    for (const std::string& out : outputs) {
      if (contents_of(out) == Contents::particles) {
        throw InputError(out + ": holds particles; give the catalogue another name");
      }
    }
  });
}

void check_copy_file(const Communicator& comm, const std::string& out, CopyKind kind) {
  comm.agree([&] {
    if (!comm.is_root() || contents_of(out) == Contents::other) return;
    if (h5::File::has_signature(out) && is_copy(h5::File::open(out), kind)) return;
    throw InputError(out +
                     ": holds particles or groups, and is no earlier output of this command; "
                     "remove it, or give the output another name");
  });
}

void prepare_result_file(const Context& context, const std::string& out) {
  context.comm.agree([&] {
    std::error_code missing;
    if (!context.comm.is_root()) return;
    if (fs::path(out).filename().empty() ||
        (fs::exists(out, missing) && !fs::is_regular_file(out))) {
      throw InputError(out + ": the output must be a plain file");
    }
    if (contents_of(out) != Contents::other) {
      throw InputError(out + ": holds particles or groups; give the output another name");
    }
  });
  prepare_folder_of(context.comm, out);
}

void prepare_folder_of(const Communicator& comm, const std::string& file) {
  prepare_output_folder(comm, fs::absolute(file).parent_path());
}

}  // namespace weft
