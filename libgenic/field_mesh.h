#pragma once

#include "libgadget/mesh/mesh_fft.h"
#include "libgadget/mesh/mesh_halo.h"
#include "libgenic/field_kernels.h"
#include "libgenic/load_kernels.h"

namespace weft {

// The mesh on which modes become displacements. All is collective.
class FieldMesh {
 public:
  FieldMesh(Context& context, int size);

  // The sum of i n[axis] w f over the modes. It lasts until the next call.
  MeshView gradient(const FieldModes& field, int axis);

  // For the displacement psi that `gradient` gives, the modes of the sum over i < j of
  // psi_i,i psi_j,j - psi_i,j^2, which drives the second order. The band must be below the Nyquist
  // frequency.
  Buffer<float> second_order_source(const FieldModes& field);

 private:
  template <class Derivative>
  void synthesise(const FieldModes& field, Derivative derivative);
  // The mesh without its halo's planes.
  View<float> transformed();

  Device* device_;
  MeshFft fft_;
  MeshHalo halo_;
  Buffer<float> mesh_;
  Buffer<float> scratch_;
};

}  // namespace weft
