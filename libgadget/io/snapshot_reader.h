#pragma once

#include <string>

#include "libgadget/comm/context.h"
#include "libgadget/io/snapshot_header.h"

// Snapshots and ICs in Gadget's HDF5 and binary formats, or in bigfile. A path may leave out
// `.hdf5` and the piece number. All calls are collective, and refuse a bad file with an InputError
// on all ranks.
namespace weft {

class Params;

SnapshotHeader read_header(Context& context, const std::string& path);
// Also takes what the header lacks from `params`; see header_gaps.h.
SnapshotHeader read_header(Context& context, const std::string& path, Params& params);

// MP-Gadget lists the time of a snapshot with six digits. Gives its header's, or else `listed`.
double unrounded_time(const Communicator& comm, const std::string& path, double listed);

// Appends this rank's even share of each type, in the file's order.
void read_particles(Context& context, const std::string& path, const SnapshotHeader& header,
                    Particles& particles);

// How many of each type that is. Not collective.
TypeCounts own_share(const Communicator& comm, const SnapshotHeader& header);

// Besides positions and masses.
struct WantedColumns {
  bool momenta = false;
  bool ids = false;
};

// Reads that share into the caller's own columns, from row `first` on.
void read_columns(Context& context, const std::string& path, const SnapshotHeader& header,
                  const ParticleView& view, size_t first, WantedColumns wanted);

// Fills `values` with this rank's share of one more dataset, of one or more floats a particle, in
// the order in which read_particles appended the type. False if the type has no such dataset.
// The name is that of Gadget's HDF5 files, whatever the format.
bool read_dataset(Context& context, const std::string& path, const SnapshotHeader& header,
                  const std::string& name, ParticleType type, View<float> values);

}  // namespace weft
