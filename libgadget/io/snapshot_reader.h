#pragma once

#include <string>

#include "libgadget/comm/context.h"
#include "libgadget/io/snapshot_header.h"

// Gadget-style HDF5 snapshots and ICs. A path may leave out `.hdf5` and the piece number. All
// calls are collective, and refuse a bad file with an InputError on all ranks.
namespace weft {

SnapshotHeader read_header(Context& context, const std::string& path);

// Appends this rank's even share of each type, in the file's order.
void read_particles(Context& context, const std::string& path, const SnapshotHeader& header,
                    Particles& particles);

// Fills `values` with this rank's share of one more dataset, of one or more floats a particle, in
// the order in which read_particles appended the type. False if the type has no such dataset.
bool read_dataset(Context& context, const std::string& path, const SnapshotHeader& header,
                  const std::string& name, ParticleType type, View<float> values);

}  // namespace weft
