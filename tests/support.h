#pragma once

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <vector>

#include "libgadget/comm/context.h"

namespace weft {

// One quiet context over all ranks for each device present. WEFT_TEST_DEVICE=gpu or cpu keeps only
// that one, and fails if it is missing.
std::vector<Context>& test_contexts();

// An empty folder that all ranks share, removed at the end of the scope. Collective.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace weft

// A test case whose body runs with `context` on every device present.
#define WEFT_DEVICE_TEST(test_name)                                      \
  static void test_name##_on(weft::Context& context);                    \
  BOOST_AUTO_TEST_CASE(test_name) {                                      \
    for (weft::Context & context : weft::test_contexts()) {              \
      BOOST_TEST_CONTEXT(context.device.name()) test_name##_on(context); \
    }                                                                    \
  }                                                                      \
  static void test_name##_on(weft::Context& context)
