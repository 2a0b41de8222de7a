#include "libgadget/comm/route.h"

#include <numeric>

namespace weft {

void Route::send(const RecordLayout& from, IndexList from_rows, const RecordLayout& to,
                 IndexList to_rows) const {
  if (from.words == 0) return;
  Buffer<uint32_t> records(context_->device, from_rows.size() * from.words);
  context_->device.pack(from, from_rows, records.view());
  records = send(records, from.words);
  context_->device.unpack(to, to_rows, records.view());
}

void Route::send_bytes(const std::byte* outgoing, std::byte* incoming, size_t item_bytes) const {
  Device& device = context_->device;
  const Communicator& comm = context_->comm;
  const Phase phase(device, "communication");
  if (!device.is_gpu()) return comm.exchange(outgoing, send_, incoming, receive_, item_bytes);

  // This rank's own part stays on the device; the parts before and after it pass through the host.
  struct Parts {
    size_t before, own, after;
    Counts remote;
  };
  const auto split = [&](Counts counts) {
    const size_t own = std::exchange(counts[comm.rank()], 0);
    const size_t before = std::reduce(counts.begin(), counts.begin() + comm.rank());
    return Parts{before * item_bytes, own * item_bytes, (total(counts) - before) * item_bytes,
                 counts};
  };
  const Parts out = split(send_);
  const Parts in = split(receive_);
  std::byte* staged_out = device.staging(out.before + out.after + in.before + in.after).data();
  std::byte* staged_in = staged_out + out.before + out.after;
  device.copy_bytes(incoming + in.before, outgoing + out.before, out.own);
  device.copy_bytes(staged_out, outgoing, out.before);
  device.copy_bytes(staged_out + out.before, outgoing + out.before + out.own, out.after);
  comm.exchange(staged_out, out.remote, staged_in, in.remote, item_bytes);
  device.copy_bytes(incoming, staged_in, in.before);
  device.copy_bytes(incoming + in.before + in.own, staged_in + in.before, in.after);
}

}  // namespace weft
