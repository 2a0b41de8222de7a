#pragma once

#include "libgadget/core/position.h"
#include "libgadget/device/buffer.h"

namespace weft {

// Marks the origin of a point that is only a source: a copy of another rank's particle.
inline constexpr uint32_t kGhostBit = 1U << 31;

struct PointsView {
  View<uint32_t> x, y, z;
  View<float> mass;
  View<uint32_t> origin;  // the particle's row, or kGhostBit with the ghost's

  WEFT_HD size_t size() const { return x.size(); }
  WEFT_HD Position position(size_t point) const { return {x[point], y[point], z[point]}; }
  WEFT_HD void set(size_t point, Position at, float point_mass, uint32_t from) const {
    x[point] = at.x;
    y[point] = at.y;
    z[point] = at.z;
    mass[point] = point_mass;
    origin[point] = from;
  }
};

// The particles and ghosts that a set of points is drawn from.
struct PointSupply {
  IndexList rows;
  View<const Position> position;
  View<const float> mass;
  View<const Position> ghost_position;
  View<const float> ghost_mass;
  Position shift;  // moves the box under the tree, so that its errors differ from step to step

  WEFT_HD size_t size() const { return rows.size() + ghost_mass.size(); }
  WEFT_HD uint32_t origin(size_t item) const {
    return item < rows.size() ? rows[item] : kGhostBit | (item - rows.size());
  }
  WEFT_HD Position shifted(uint32_t from) const {
    return shift + (from < kGhostBit ? position[from] : ghost_position[from - kGhostBit]);
  }
};

// A compact copy of positions and masses, in Hilbert order down to `depth` levels.
class Points {
 public:
  Points() = default;
  // `in_order` says that the supply is sorted already; with `for_tree` even few points are sorted.
  Points(Device& device, const PointSupply& supply, int depth, bool in_order,
         bool for_tree = false);
  // The chosen points, whose indices rise.
  Points subset(View<const uint32_t> chosen) const;

  Device& device() const { return *device_; }
  size_t size() const { return view_.size(); }
  const PointsView& view() const { return view_; }
  // Made anew each time, which costs less than their memory would.
  Buffer<uint64_t> keys() const;
  int depth() const { return depth_; }

  // So few that a GPU sums all pairs faster than it sorts them. They then have no order.
  bool is_few() const { return device_->is_gpu() && size() <= kFewOnGpu; }

 private:
  static constexpr size_t kFewOnGpu = 12288;

  void allocate(size_t count);

  Device* device_ = nullptr;
  int depth_ = 0;
  Buffer<uint32_t> words_;
  PointsView view_;
};

}  // namespace weft
