#include "gadget/analysis.h"

#include <algorithm>
#include <numeric>

#include "libgadget/core/error.h"
#include "libgadget/cosmology/parameters.h"
#include "libgadget/io/header_gaps.h"
#include "libgadget/physics/gravity/settings.h"

namespace weft {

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

}  // namespace weft
