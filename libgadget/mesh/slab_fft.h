#pragma once

#include <memory>

#include "libgadget/comm/route.h"
#include "libgadget/mesh/slabs.h"

namespace weft {

// The distributed, unnormalised, in-place transform between the two layouts of Slabs. Forward is
// exp(-ikx). The data has slabs().floats() values; it and the scratch must be 32-byte aligned.
class SlabFft {
 public:
  SlabFft(Context& context, int size);

  const Slabs& slabs() const { return slabs_; }
  size_t scratch_floats() const;
  // Collective.
  void forward(View<float> data, View<float> scratch);
  void inverse(View<float> data, View<float> scratch);

 private:
  Context* context_;
  Slabs slabs_;
  Route transposition_;
  std::unique_ptr<LocalFft> planes_;
  std::unique_ptr<LocalFft> columns_;
};

}  // namespace weft
