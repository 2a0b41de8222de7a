#pragma once

#include <string>

#include "libgadget/comm/context.h"
#include "libgadget/io/snapshot_header.h"

// Gadget-style HDF5 snapshots and ICs. A path may leave out `.hdf5` and the piece number. Both
// calls are collective, and refuse a bad file with an InputError on all ranks.
namespace weft {

SnapshotHeader read_header(Context& context, const std::string& path);

// Appends this rank's even share of each type, in the file's order.
void read_particles(Context& context, const std::string& path, const SnapshotHeader& header,
                    Particles& particles);

}  // namespace weft
