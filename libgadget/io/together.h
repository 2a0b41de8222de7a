#pragma once

#include <fmt/format.h>

#include <functional>
#include <stdexcept>
#include <string>

#include "libgadget/comm/communicator.h"
#include "libgadget/core/error.h"
#include "libgadget/io/piece_plan.h"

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

// The same where each rank writes its own of so many pieces, and only `writers` may at a time.
inline void write_in_waves(const Communicator& comm, const std::string& name, uint64_t pieces,
                           uint64_t writers, const std::function<void()>& step) {
  const PiecePlan plan{pieces, static_cast<uint64_t>(comm.size())};
  for (uint64_t wave = 0; wave < plan.wave_count(writers); ++wave) {
    write_together(comm, name, [&] {
      if (wave == plan.wave_of(comm.rank(), writers)) step();
    });
  }
}

}  // namespace weft
