#include "libgadget/physics/blackholes/histories.h"

#include <map>
#include <set>

#include "tests/io/fixtures.h"
#include "tests/particles/bodies.h"
#include "tests/support.h"

namespace weft::holes {
namespace {

constexpr uint64_t kHoles = 12;
constexpr uint64_t kHolesPerWriter = 4;
constexpr double kFileBytes = 7 * sizeof(Record);

// Holes change their rank at each step, and from time 5 on only the first is left.
void add_steps(Context& context, Histories& histories, int first_time, int last_time) {
  for (int time = first_time; time <= last_time; ++time) {
    const uint64_t count = time < 5 ? kHoles : 1;
    std::vector<Record> own;
    for (uint64_t id = 0; id < count; ++id) {
      if (static_cast<int>(id + time) % context.comm.size() != context.comm.rank()) continue;
      own.emplace_back().time = time;
      own.back().id = id;
    }
    upload(context.device, histories.next_step(own.size(), count), own);
  }
}

// By ID, in the order of the files.
std::map<uint64_t, std::vector<double>> read_times(const std::filesystem::path& folder) {
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
  std::map<uint64_t, std::vector<double>> times;
  for (const auto& path : paths) {
    const h5::File file = h5::File::open(path);
    const auto ids = read_whole<uint64_t>(file, "PartType5/ParticleIDs");
    const auto time = read_whole<double>(file, "PartType5/Time");
    for (size_t row = 0; row < ids.size(); ++row) times[ids[row]].push_back(time[row]);
  }
  return times;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(hole_histories)

WEFT_DEVICE_TEST(writers_share_the_holes_and_a_later_job_drops_all_their_files) {
  const ScratchFolder folder;
  const Universe universe{1, {}, {{.omega_matter = 1, .hubble_param = 1}, {}}, 1, 1, false};
  {
    Histories first(context, universe, folder.path(), 0, kFileBytes, kHolesPerWriter);
    add_steps(context, first, 1, 2);
    first.publish();
    const h5::File file = h5::File::open(folder.path() / "details_00000.hdf5");
    BOOST_TEST(read_whole<uint64_t>(file, "PartType5/ParticleIDs").at(1) ==
               std::min<uint64_t>(context.comm.size(), kHoles / kHolesPerWriter));
    add_steps(context, first, 3, 6);
    first.publish();
  }
  // Most writers' last rows are before that time, yet the whole second publication must go.
  Histories second(context, universe, folder.path(), 5.5, kFileBytes, kHolesPerWriter);
  add_steps(context, second, 3, 7);
  second.publish();

  const auto times = read_times(folder.path());
  BOOST_TEST(times.size() == kHoles);
  for (const auto& [id, found] : times) {
    std::vector<double> expected{1, 2, 3, 4, 5, 6, 7};
    if (id > 0) expected.resize(4);
    BOOST_TEST(found == expected, boost::test_tools::per_element());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft::holes
