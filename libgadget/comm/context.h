#pragma once

#include <memory>

#include "libgadget/comm/communicator.h"
#include "libgadget/core/log.h"
#include "libgadget/device/device.h"

namespace weft {

// What every part of a command runs on.
struct Context {
  Device& device;
  Communicator comm;
  Log log;
};

enum class DeviceChoice { automatic, gpu, cpu };

// Ranks take their node's GPUs in turn, and share its cores unless OMP_NUM_THREADS is set.
// Collective; throws InputError if a GPU is asked for or visible but cannot be used.
std::unique_ptr<Device> open_device(const Communicator& comm, DeviceChoice choice);

}  // namespace weft
