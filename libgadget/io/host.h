#pragma once

#include <cstdint>
#include <string>

// What Linux says about this process and its node.
namespace weft {

std::string host_name();

uint64_t resident_bytes();
uint64_t peak_resident_bytes();

// What the node's processes can still take, if this many like this one are all that count against
// a job's control group.
uint64_t free_node_bytes(uint64_t processes);
// What `ulimit -v` leaves to this process.
uint64_t free_address_bytes();

}  // namespace weft
