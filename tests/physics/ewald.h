#pragma once

#include <complex>

#include "tests/step/test_run.h"

namespace weft {

// The periodic field of softened masses for G = 1 in a unit box, with a potential of zero mean.
// A body's images act on it, but it does not.
class Ewald {
 public:
  Ewald(const std::vector<Body>& bodies, double softening_support);

  // The body must be one of those given.
  TestRun::Field at(const Body& body) const;

 private:
  std::vector<Body> sources_;
  double support_;
  double mass_ = 0;
  std::vector<std::complex<double>> modes_;
};

}  // namespace weft
