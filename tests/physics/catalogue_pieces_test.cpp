#include "gadget/fof.h"
#include "libgadget/io/snapshot_writer.h"
#include "tests/io/fixtures.h"
#include "tests/params/refusal.h"
#include "tests/physics/halo_box.h"
#include "tests/support.h"

namespace weft {
namespace {

BOOST_AUTO_TEST_SUITE(catalogue_pieces)

// Of 60 groups, some of which have changed since, and with their descendants.
void write_earlier_catalogue(Context& context, const std::string& path, fof::Splitting splitting) {
  const Vec3d step{0.003, 0, 0};
  HaloBox box(context, 0.004, 10);
  for (int i = 0; i < 60; ++i) box.add(line({0.016 * i, 0.016 * i, 0.3}, step, 10 + i * 7 % 13));
  box.add(line({0.001, 0, 0.3}, step, 9), ParticleType::gas);
  const GroupCatalogue earlier = box.find(splitting).catalogue;
  write_catalogue(path, sample_header(), earlier);
  for (size_t id = 0; id < box.bodies.size(); id += 29) box.bodies[id].position.z = 0;
  write_descendants(path, sample_header().scale_factor, earlier.share,
                    box.find(splitting).descendants);
  context.comm.barrier();
}

WEFT_DEVICE_TEST(the_pieces_of_a_catalogue_add_up_to_the_single_file) {
  for (const uint64_t pieces : {2, 7}) {
    const ScratchFolder folder;
    write_earlier_catalogue(context, folder.path() / "one.hdf5", {.piece_count = pieces});
    write_earlier_catalogue(context, folder.path() / "many.hdf5", {0, pieces});
    const h5::File one = h5::File::open(folder.path() / "one.hdf5");
    BOOST_TEST(one.group("Header").number("Ngroups_ThisFile").value_or(0) == 60);
    BOOST_TEST(std::ranges::max(read_whole<int64_t>(one, "Group/GroupDescendant")) > 30);
    for (const char* name : {"Group/GroupLen", "Group/GroupOffsetType", "Group/GroupDescendant",
                             "Group/GroupDescendantLen", "IDs/ID"}) {
      std::vector<int64_t> joined;
      for (uint64_t piece = 0; piece < pieces; ++piece) {
        const auto file = h5::File::open(folder.path() / fmt::format("many.{}.hdf5", piece));
        std::ranges::copy(read_whole<int64_t>(file, name), std::back_inserter(joined));
        const h5::Group header = file.group("Header");
        BOOST_TEST(std::abs(header.number("Ngroups_ThisFile").value_or(0) - 60.0 / pieces) < 4);
        BOOST_CHECK(header.number("Nids_Total") == one.group("Header").number("Nids_ThisFile"));
      }
      BOOST_TEST(joined == read_whole<int64_t>(one, name));
    }
    context.comm.barrier();
    if (!context.comm.is_root()) continue;
    for (const char* name : {"one.hdf5", "many.hdf5"}) remove_catalogue(folder.path() / name);
    BOOST_TEST(std::filesystem::is_empty(folder.path()));
  }
}

WEFT_DEVICE_TEST(a_large_catalogue_has_more_pieces_and_not_larger_ones) {
  constexpr uint64_t kPieceBytes = 6 * sizeof(Halo);
  const ScratchFolder folder;
  write_earlier_catalogue(context, folder.path() / "many.hdf5", {0, 2, kPieceBytes});
  const auto groups_in = [&](const auto& entry) {
    return h5::File::open(entry.path()).group("Header").number("Ngroups_ThisFile").value_or(0);
  };
  double groups = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    BOOST_TEST(groups_in(entry) <= 6);
    groups += groups_in(entry);
  }
  BOOST_TEST(groups == 60);
}

// In two pieces, with 12 groups of 40 to 51 particles.
void write_snapshot_with_groups(Context& context, const std::string& stem) {
  std::vector<Body> bodies;
  for (int i = 0; i < 12; ++i) {
    std::ranges::copy(line({0.08 * i, 0.08 * i, 0.3}, {0.001, 0, 0}, 40 + i),
                      std::back_inserter(bodies));
  }
  for (size_t id = 0; id < bodies.size(); ++id) bodies[id].id = id;
  Particles particles(context.device);
  add_bodies(particles, own_share(context.comm, bodies));
  SnapshotWriter writer(context, {.particles = 300});
  writer.write(stem, sample_header(), particles);
  writer.finish();
}

void run_fof(Context& context, const ScratchFolder& folder, const std::string& out,
             const FofOptions& options) {
  Params params = Params::from_text(fof_command_parameters(), "");
  fof_command(context, params, folder.path() / "snap", folder.path() / out, options);
}

WEFT_DEVICE_TEST(the_command_splits_only_a_large_catalogue) {
  const ScratchFolder folder;
  write_snapshot_with_groups(context, folder.path() / "snap");
  run_fof(context, folder, "one.h5", {.sorted = "", .limits = {.particles = 200}});
  run_fof(context, folder, "snap.groups",
          {.sorted = "", .limits = {.particles = 200, .writers = 1, .catalogue_bytes = 4000}});
  const std::vector<std::string> names{"one.0.h5",           "one.h5",
                                       "snap.0.hdf5",        "snap.1.hdf5",
                                       "snap.groups.0.hdf5", "snap.groups.1.hdf5",
                                       "snap.groups.2.hdf5"};
  BOOST_TEST(names_in(folder) == names, boost::test_tools::per_element());
  const h5::File one = h5::File::open(folder.path() / "one.h5");
  BOOST_TEST(one.group("Header").number("Ngroups_ThisFile").value_or(0) == 12);
  for (const char* dataset : {"Group/GroupLen", "Group/GroupOffsetType", "IDs/ID"}) {
    std::vector<int64_t> joined;
    for (const std::string& name : std::span(names).last(3)) {
      std::ranges::copy(read_whole<int64_t>(h5::File::open(folder.path() / name), dataset),
                        std::back_inserter(joined));
    }
    BOOST_TEST(joined == read_whole<int64_t>(one, dataset));
  }
}

WEFT_DEVICE_TEST(pieces_of_a_catalogue_replace_no_other_file_of_the_command) {
  const ScratchFolder folder;
  write_snapshot_with_groups(context, folder.path() / "snap");
  const PieceLimits limits{.catalogue_bytes = 4000};
  BOOST_TEST(refused_with("would replace", [&] {
    run_fof(context, folder, "snap.hdf5", {.sorted = "", .limits = limits});
  }));
  BOOST_TEST(refused_with("would replace", [&] {
    run_fof(context, folder, "out.hdf5",
            {.sorted = folder.path() / "out.1.hdf5", .limits = limits});
  }));
  BOOST_TEST(names_in(folder).size() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
