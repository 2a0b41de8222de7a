#pragma once

#include <stdexcept>

namespace weft {

// The user's input is refused (exit status 2). It must reach `main` on all ranks alike: wrap
// checks that only some ranks can fail in Communicator::agree. Any other exception aborts the job.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace weft
