#define BOOST_TEST_MODULE weft
#include <boost/test/included/unit_test.hpp>
#include <cstdlib>
#include <string_view>

#include "tests/support.h"

namespace weft {
namespace {

struct TestDevices {
  TestDevices() {
    const char* variable = std::getenv("WEFT_TEST_DEVICE");
    const std::string_view only = variable == nullptr ? "" : variable;
    const Communicator world;
    if (only != "gpu") devices.push_back(open_device(world, DeviceChoice::cpu));
    if (only == "gpu" || (only != "cpu" && visible_gpu_count() > 0)) {
      devices.push_back(open_device(world, DeviceChoice::gpu));
    }
    for (const auto& device : devices) test_contexts().push_back({*device, world, Log(nullptr)});
  }
  ~TestDevices() { test_contexts().clear(); }

  MpiSession session;
  std::vector<std::unique_ptr<Device>> devices;
};

BOOST_TEST_GLOBAL_FIXTURE(TestDevices);

}  // namespace

std::vector<Context>& test_contexts() {
  static std::vector<Context> contexts;
  return contexts;
}

ScratchFolder::ScratchFolder() {
  const Communicator world;
  std::string name = std::filesystem::temp_directory_path() / "weft-test-XXXXXX";
  if (world.is_root()) BOOST_REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = world.broadcast(name);
}

ScratchFolder::~ScratchFolder() {
  const Communicator world;
  world.barrier();
  std::error_code ignored;
  if (world.is_root()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace weft
