#pragma once

#include "libgadget/device/device.h"

namespace weft {

// Copies the chosen rows to consecutive records in host memory, at the speed of pinned memory.
void download_rows(Device& device, const RecordLayout& layout, IndexList rows, uint32_t* host);

}  // namespace weft
