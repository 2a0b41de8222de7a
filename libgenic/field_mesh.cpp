#include "libgenic/field_mesh.h"

#include <cmath>
#include <numbers>

namespace weft {
namespace {

// The source as a sum of squares, of the trace and of the five traceless parts. That takes one
// mesh for the sum and no other.
constexpr std::pair<QuadraticForm, double> kSourceTerms[] = {
    {{{1, 1, 1}, {}}, 1.0 / 3}, {{{1, -1, 0}, {}}, -1.0 / 4}, {{{1, 1, -2}, {}}, -1.0 / 12},
    {{{}, {1, 0, 0}}, -1},      {{{}, {0, 1, 0}}, -1},        {{{}, {0, 0, 1}}, -1}};

}  // namespace

FieldMesh::FieldMesh(Context& context, int size)
    : device_(&context.device),
      fft_(context, size),
      halo_(context, fft_.pencils(), MeshView::kHalo),
      mesh_(*device_, MeshView::floats(fft_.pencils())),
      scratch_(*device_, fft_.scratch_floats()) {}

View<float> FieldMesh::transformed() {
  const Pencils& own = fft_.pencils();
  return mesh_.view().subview(MeshView::kHalo * own.plane_floats(), own.floats());
}

template <class Derivative>
void FieldMesh::synthesise(const FieldModes& field, Derivative derivative) {
  const Pencils& own = fft_.pencils();
  const View<Complex> modes = transformed().as<Complex>();
  for_each_row(*device_, own.slabs, Differentiate<Derivative>{own, field, derivative, modes});
  // A pencil's margins are transformed with its rows, and would grow from call to call.
  device_->zero(modes.subview(own.modes(), modes.size() - own.modes()));
  fft_.inverse(transformed(), scratch_.view());
}

MeshView FieldMesh::gradient(const FieldModes& field, int axis) {
  synthesise(field, Gradient{axis});
  halo_.fill_from_holders(mesh_.view());
  return {fft_.pencils(), mesh_.view()};
}

Buffer<float> FieldMesh::second_order_source(const FieldModes& field) {
  // Each derivative brings 2 pi, and the transform sums over the cells.
  const double scale = std::pow(2 * std::numbers::pi, 2) / std::pow(fft_.slabs().size, 3);
  Buffer<float> source(*device_, transformed().size());
  device_->zero(source.view());
  for (const auto& [form, weight] : kSourceTerms) {
    synthesise(field, form);
    device_->for_each(source.size(),
                      AddSquares{transformed(), static_cast<float>(weight * scale), source.view()});
  }
  fft_.forward(source.view(), scratch_.view());
  return source;
}

}  // namespace weft
