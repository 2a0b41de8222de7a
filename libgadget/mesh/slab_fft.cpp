#include "libgadget/mesh/slab_fft.h"

#include "libgadget/mesh/slab_kernels.h"

namespace weft {
namespace {

// Two ranks swap as many rows each way.
Route transposition(Context& context, const Slabs& slabs) {
  Counts rows(slabs.ranks);
  for (int peer = 0; peer < slabs.ranks; ++peer) {
    rows[peer] = static_cast<uint64_t>(slabs.count()) * slabs.count_of(peer);
  }
  return {context, rows, rows};
}

}  // namespace

SlabFft::SlabFft(Context& context, int size)
    : context_(&context),
      slabs_{size, context.comm.size(), context.comm.rank()},
      transposition_(transposition(context, slabs_)) {
  const size_t count = slabs_.count();
  if (count == 0) return;
  planes_ = context.device.plan_planes(size, count);
  columns_ = context.device.plan_columns(size, count * slabs_.row_modes());
}

size_t SlabFft::scratch_floats() const {
  if (!planes_) return 0;
  return std::max({planes_->scratch_floats(), columns_->scratch_floats(),
                   slabs_.ranks > 1 ? slabs_.floats() : 0});
}

void SlabFft::forward(View<float> data, View<float> scratch) {
  const Phase phase(context_->device, "mesh FFT");
  if (planes_) planes_->forward(data, scratch);
  if (slabs_.ranks > 1) {
    for_each_row(context_->device, slabs_,
                 GroupRowsByHolder<true>{slabs_, data.as<Complex>(), scratch.as<Complex>()});
    transposition_.send(scratch, data, slabs_.row_floats());
  }
  if (columns_) columns_->forward(data, scratch);
}

void SlabFft::inverse(View<float> data, View<float> scratch) {
  const Phase phase(context_->device, "mesh FFT");
  if (columns_) columns_->inverse(data, scratch);
  if (slabs_.ranks > 1) {
    transposition_.send(data, scratch, slabs_.row_floats());
    for_each_row(context_->device, slabs_,
                 GroupRowsByHolder<false>{slabs_, data.as<Complex>(), scratch.as<Complex>()});
  }
  if (planes_) planes_->inverse(data, scratch);
}

}  // namespace weft
