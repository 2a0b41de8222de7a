#pragma once

#include <string>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/io/snapshot_header.h"

namespace weft {

// Refuses outputs that would replace a piece of the snapshot, each other, or anything but a plain
// file. Collective, but each rank may name others.
void check_output_files(Context& context, const std::string& snapshot,
                        const std::vector<std::string>& outputs);

// Refuses catalogues that would replace any snapshot, as after a pattern that matches two.
// Collective, but each rank may name others.
void check_catalogue_files(const Communicator& comm, const std::vector<std::string>& outputs);

// A copy of a snapshot may replace an older one of its kind, but no other particles and no groups.
// Collective.
void check_copy_file(const Communicator& comm, const std::string& out, CopyKind kind);

// Refuses a folder, a file of particles or groups, and a place that cannot be written.
void prepare_result_file(const Context& context, const std::string& out);

// Makes the file's folder and tries a write in it. Collective.
void prepare_folder_of(const Communicator& comm, const std::string& file);

}  // namespace weft
