#pragma once

#include "tests/particles/bodies.h"
#include "tests/particles/kernels.h"

namespace weft {

// Particles whose slots hold their owners' IDs, so that a broken link shows.
class SignedParticles : public Particles {
 public:
  explicit SignedParticles(Device& device) : Particles(device) {
    for (const ParticleType type : kSlotted) signature_ = slots(type).add_column<uint64_t>();
  }

  // Adds to the slots, so they must be zero.
  void sign(IndexList rows) {
    for (const ParticleType type : kSlotted) {
      device().for_each(rows.size(), SignSlots{view(rows), type, slots(type)[signature_]});
    }
  }

  // After a sort: each table holds its type's particles, in their order, and nothing else.
  bool slots_follow_owners() {
    const auto tags = device().download(view().tag);
    const auto ids = device().download(view().id);
    const auto links = device().download(view().slot);
    for (const ParticleType type : kSlotted) {
      std::vector<uint64_t> owners;
      for (size_t row = 0; row < size(); ++row) {
        if (tags[row].type != type) continue;
        if (links[row] != owners.size()) return false;
        owners.push_back(ids[row]);
      }
      if (device().download(slots(type)[signature_]) != owners) return false;
    }
    return true;
  }

 private:
  static constexpr ParticleType kSlotted[] = {ParticleType::gas, ParticleType::star,
                                              ParticleType::black_hole};
  Column<uint64_t> signature_;
};

}  // namespace weft
