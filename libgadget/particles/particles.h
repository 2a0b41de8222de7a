#pragma once

#include <array>
#include <vector>

#include "libgadget/particles/particle_view.h"
#include "libgadget/particles/table.h"

namespace weft {

using TypeCounts = std::array<uint64_t, kTypeCount>;

// The slot manager: one rank's particles. Every particle has a row of the base table; gas, stars
// and black holes also own a row of their type's table. Modules add the columns they need.
class Particles {
 public:
  explicit Particles(Device& device);

  Device& device() const { return *device_; }
  // Removed particles count until the next sort.
  size_t size() const { return base_.size(); }
  Table& base() { return base_; }
  Table& slots(ParticleType type) { return slots_[static_cast<int>(type)]; }

  // Lasts until particles are added or sorted. All are active, unless a list is given.
  ParticleView view() { return view(IndexList::run(0, size())); }
  ParticleView view(IndexList active);

  // Adds zeroed particles, with slots if the type has them, and returns their rows.
  IndexList append(ParticleType type, size_t count);
  // Points rows that were overwritten, as by an exchange, at a run of slots again.
  void link_slots(IndexList rows, size_t first_slot);

  // Into Hilbert order of the shifted positions. Removed particles sort to the end and are cut off
  // with their slots; each slot table follows the order of its owners.
  void sort(Position shift = {});

  // The rows of the live particles by type, in Hilbert order within each. Nothing moves.
  struct ByType {
    Buffer<uint32_t> rows;
    TypeCounts counts;
    IndexList of(ParticleType type) const;
  };
  ByType order_by_type();
  TypeCounts count_types();

  // Lets kernels queue up to `capacity` births and as many removals.
  void open_queues(size_t capacity);
  bool has_open_queues() const { return has_open_queues_; }
  struct Changes {
    IndexList born;            // in an order that does not depend on the kernels' timing
    Buffer<uint32_t> parents;  // of each of them
    Buffer<uint32_t> removed;
  };
  // Creates the queued particles, with their parents' base columns and zeroed slots.
  Changes close_queues();

  // The rows that an exchange is about to send.
  void set_leaving(Buffer<uint32_t> rows) { leaving_ = std::move(rows); }

 private:
  void sort_slots(ParticleType type);

  Device* device_;
  Table base_;
  std::vector<Table> slots_;
  Column<Position> position_;
  Column<Vec3f> momentum_;
  Column<float> mass_;
  Column<uint64_t> id_;
  Column<Tag> tag_;
  Column<uint32_t> slot_;

  Buffer<uint32_t> leaving_;
  Buffer<Birth> born_;
  Buffer<uint32_t> removed_;
  Buffer<uint32_t> queue_counts_;
  bool has_open_queues_ = false;
};

// How many of the sorted keys have each top key.
class SortKey;
std::vector<uint64_t> count_top_keys(Device& device, View<const uint64_t> keys, SortKey packing,
                                     size_t top_values);

}  // namespace weft
