#pragma once

#include "libgadget/domain/domain_view.h"
#include "libgadget/tree/octree.h"

namespace weft {

// A tree's groups in two sets: those that come within a reach of another rank's domain, and those
// that need no ghosts, and so can be summed while these travel.
class BorderGroups {
 public:
  // The reach is in quanta, and the tree's points are shifted.
  BorderGroups(Device& device, const TreeView& tree, const DomainView& domain, Position shift,
               float reach);

  TreeView inner() const { return part(0); }
  TreeView border() const { return part(1); }

 private:
  TreeView part(size_t side) const;

  TreeView tree_;
  Buffer<Group> groups_;
  Buffer<uint32_t> counts_;
};

}  // namespace weft
