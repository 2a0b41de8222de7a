#include "libgadget/tree/border_groups.h"

#include "libgadget/tree/border_kernel.h"

namespace weft {

BorderGroups::BorderGroups(Device& device, const TreeView& tree, const DomainView& domain,
                           Position shift, float reach)
    : tree_(tree), groups_(device, 2 * tree.groups.size()), counts_(device, 2) {
  const Phase phase(device, "ghosts");
  device.zero(counts_.view());
  device.for_each(tree.groups.size(),
                  SplitGroups{tree, domain, shift, reach, groups_.view(), counts_.view()});
}

TreeView BorderGroups::part(size_t side) const {
  const size_t room = tree_.groups.size();
  return {tree_.points, tree_.families, groups_.view().subview(side * room, room),
          counts_.view().subview(side, 1)};
}

}  // namespace weft
