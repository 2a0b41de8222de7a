#include "gadget/analysis.h"

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "gadget/output_files.h"
#include "libgadget/core/error.h"
#include "libgadget/cosmology/parameters.h"
#include "libgadget/io/h5.h"
#include "libgadget/io/header_gaps.h"
#include "libgadget/io/input_piece.h"
#include "libgadget/physics/gravity/settings.h"

namespace weft {
namespace {

bool holds_particles_or_groups(const std::string& path) {
  try {
    if (h5::File::has_signature(path)) return h5::File::open(path).contains("Header");
    return open_binary_piece(path) != nullptr;
  } catch (const FileError&) {
    return false;
  }
}

}  // namespace

LoadedSnapshot::LoadedSnapshot(Context& context, const std::string& path,
                               const SnapshotHeader& header, WantedColumns wanted) {
  const TypeCounts counts = own_share(context.comm, header);
  std::partial_sum(counts.begin(), counts.end(), first_.begin() + 1);
  position_ = {context.device, first_.back()};
  mass_ = {context.device, first_.back()};
  if (wanted.momenta) momentum_ = {context.device, first_.back()};
  if (wanted.ids) id_ = {context.device, first_.back()};
  read_columns(context, path, header, all(), 0, wanted);
}

ParticleView LoadedSnapshot::rows(size_t first, size_t count) {
  const auto part = [&](auto column) {
    return column.empty() ? column : column.subview(first, count);
  };
  ParticleView view{};
  view.position = part(position_.view());
  view.mass = part(mass_.view());
  view.momentum = part(momentum_.view());
  view.id = part(id_.view());
  return view;
}

std::vector<ParamTable> analysis_parameters(ParamTable own) {
  return {own, header_parameters(), cosmology_parameters()};
}

int mesh_size_for(const SnapshotHeader& header) {
  return automatic_mesh_size(std::ranges::max(header.counts));
}

int read_axis(const Params& params, std::string_view name) {
  const std::string& text = params.text(name);
  if (text != "x" && text != "y" && text != "z") params.refuse(name, "must be x, y or z");
  return text[0] - 'x';
}

void prepare_result_file(const Context& context, const std::string& out) {
  namespace fs = std::filesystem;
  context.comm.agree([&] {
    std::error_code missing;
    if (!context.comm.is_root()) return;
    if (fs::path(out).filename().empty() ||
        (fs::exists(out, missing) && !fs::is_regular_file(out))) {
      throw InputError(out + ": the output must be a plain file");
    }
    if (holds_particles_or_groups(out)) {
      throw InputError(out + ": holds particles or groups; give the output another name");
    }
  });
  prepare_folder_of(context.comm, out);
}

}  // namespace weft
