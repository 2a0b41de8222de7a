#pragma once

#include <fmt/format.h>

#include <functional>
#include <stdexcept>
#include <string>

#include "libgadget/comm/communicator.h"
#include "libgadget/core/error.h"

namespace weft {

// Communicator::agree for a step in writing `name`, whose failure is not the input's fault.
inline void write_together(const Communicator& comm, const std::string& name,
                           const std::function<void()>& step) {
  try {
    comm.agree([&] {
      try {
        step();
      } catch (const std::exception& error) {
        throw InputError(error.what());
      }
    });
  } catch (const InputError& error) {
    throw std::runtime_error(fmt::format("{} was not written: {}", name, error.what()));
  }
}

}  // namespace weft
