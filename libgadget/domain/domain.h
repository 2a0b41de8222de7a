#pragma once

#include "libgadget/comm/context.h"
#include "libgadget/particles/particles.h"

namespace weft {

struct DomainView;
struct Region;

// Which rank owns which stretch of the Hilbert curve. A stretch may be empty.
class Domain {
 public:
  static constexpr size_t kRoundBytes = size_t{1} << 28;

  explicit Domain(Context& context) : context_(&context) {}

  // Cuts the curve into stretches of equal work. A particle costs its entry of `work`, if there is
  // one, plus a fixed amount for the mesh and the sort. Collective.
  void rebalance(const ParticleView& particles, View<const uint32_t> work);

  // Sends every particle, with its slot, to its owner, in rounds of at most `round_bytes` from each
  // rank. Those that left stay behind as garbage until the next sort. Collective.
  void exchange(Particles& particles, size_t round_bytes = kRoundBytes);

  DomainView view() const;
  // Rank r owns the positions whose keys, with this offset, are from ends[r - 1] up to ends[r].
  Position offset() const { return offset_; }
  const std::vector<uint64_t>& ends() const { return ends_; }

  // The shift but for whole cells of a mesh, which change no force. It puts the slabs over the
  // domains, so that with few ranks most particles stay at home.
  Position mesh_shift(Position shift, uint32_t cells) const;

 private:
  void exchange_type(Particles& particles, ParticleType type, size_t round_bytes);

  Context* context_;
  Position offset_;
  std::vector<uint64_t> ends_;
  Buffer<Region> foreign_;
};

// For particles that have no work yet: gives ranks equal numbers, and sorts them. Collective.
void move_into_domains(Domain& domain, Particles& particles);

}  // namespace weft
