#include "libgadget/particles/table.h"

#include "libgadget/core/narrow.h"
#include "libgadget/particles/kernels.h"

namespace weft {
namespace {

// Spares a copy of the table at every birth or arrival.
size_t with_slack(size_t size) { return size + size / 64; }

}  // namespace

size_t Table::add_words(std::string name, size_t words) {
  names_.push_back(std::move(name));
  columns_.push_back({words, Buffer<uint32_t>(*device_, capacity_ * words)});
  device_->zero(columns_.back().values.view());
  return columns_.size() - 1;
}

void Table::resize(size_t size) {
  // Indices are 32-bit, and the upper half is kept for ghosts.
  narrow<int32_t>(size);
  const bool moves = size > capacity_;
  if (moves) capacity_ = with_slack(size);
  for (auto& [words, values] : columns_) {
    if (moves) {
      DoubleBuffer halves(*device_, values, capacity_ * words);
      device_->copy(halves.next(), halves.prev().subview(0, size_ * words));
      halves.swap();
    }
    if (size > size_) device_->zero(values.view().subview(size_ * words, (size - size_) * words));
  }
  size_ = size;
}

void Table::reorder(View<const uint32_t> order) {
  size_ = order.size();
  // An unchanged capacity lets the allocator reuse its blocks.
  if (size_ > capacity_ || capacity_ > with_slack(with_slack(size_))) capacity_ = with_slack(size_);
  for (auto& [words, values] : columns_) {
    DoubleBuffer halves(*device_, values, capacity_ * words);
    device_->for_each(size_, GatherRows{order, halves.prev(), halves.next(), words});
    halves.swap();
  }
}

RecordLayout Table::record_layout() {
  RecordLayout layout;
  for (auto& [words, values] : columns_) layout.add(values.view(), static_cast<int>(words));
  return layout;
}

}  // namespace weft
