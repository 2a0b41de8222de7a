#pragma once

#include <string>
#include <vector>

#include "libgadget/comm/context.h"

namespace weft {

// Refuses outputs that would replace a piece of the snapshot, each other, or anything but a plain
// file. Collective, but each rank may name others.
void check_output_files(Context& context, const std::string& snapshot,
                        const std::vector<std::string>& outputs);

// Makes the file's folder and tries a write in it. Collective.
void prepare_folder_of(const Communicator& comm, const std::string& file);

}  // namespace weft
