#include "libgadget/io/snapshot_reader.h"

#include <fstream>
#include <functional>
#include <limits>
#include <map>
#include <numbers>

#include "libgadget/io/piece_header.h"
#include "libgadget/io/row_range.h"
#include "tests/io/fixtures.h"
#include "tests/params/refusal.h"

namespace weft {
namespace {

using Numbers = std::vector<double>;
using NumberTable = std::map<std::string, Numbers>;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Four particles as another code might write them: single precision, 32-bit IDs, two types, and
// arrays of length 1 for scalars.
struct ForeignFile {
  NumberTable header = {{"BoxSize", {100}},
                        {"Time", {0.25}},
                        {"Redshift", {3}},
                        {"NumFilesPerSnapshot", {1}},
                        {"NumPart_ThisFile", {0, 4}},
                        {"NumPart_Total", {0, 4}},
                        {"MassTable", {0, 1.5}}};
  NumberTable parameters = {{"Omega0", {0.3}},
                            {"OmegaLambda", {0.7}},
                            {"HubbleParam", {0.7}},
                            {"UnitLength_in_cm", {cgs::megaparsec}}};
  NumberTable datasets = {
      {"Coordinates", {0, 100, -1e-20, 25, 50, 75, 125, -25, 99.9999999, 0, 0, 0}},
      {"Velocities", {8, 0, 0, 16, 0, 0, 24, 0, 0, 32, 0, 0}},
      {"ParticleIDs", {1, 2, 3, 4}}};

  void use_masses(const Numbers& masses) {
    header["MassTable"] = {0, 0};
    datasets["Masses"] = masses;
  }

  void save(const std::string& path) const {
    if (!Communicator().is_root()) return Communicator().barrier();
    h5::File file = h5::File::create(path);
    for (const auto& [name, table] : {std::pair{"Header", header}, {"Parameters", parameters}}) {
      const h5::Group group = file.create_group(name);
      for (const auto& [key, values] : table) group.set_array(key, values);
    }
    if (!datasets.empty()) save_datasets(file.create_group("PartType1"));
    file.close();
    Communicator().barrier();
  }

  void save_datasets(const h5::Group& group) const {
    for (const auto& [name, values] : datasets) {
      const int columns = name == "Coordinates" || name == "Velocities" ? 3 : 1;
      const hid_t type = name == "ParticleIDs" ? H5T_STD_I32BE : H5T_IEEE_F32LE;
      group.create_dataset(name, type, values.size() / columns, columns)
          .write(0, std::span(values));
    }
  }
};

Particles load(Context& context, const std::string& path) {
  Particles particles(context.device);
  read_particles(context, path, read_header(context, path), particles);
  return particles;
}

// The mass of one of four particles that make Omega0 = 0.3, from rho_crit = 3 H^2 / (8 pi G).
double mass_for_box(double box_cm) {
  const double density =
      3 * cgs::hubble_100 * cgs::hubble_100 / (8 * std::numbers::pi * cgs::gravity);
  return 0.3 * density * std::pow(box_cm, 3) / 1.989e43 / 4;
}

BOOST_AUTO_TEST_SUITE(snapshot_reader)

WEFT_DEVICE_TEST(foreign_file_is_read_and_wrapped) {
  const ScratchFolder folder;
  ForeignFile file;
  file.save(folder.path() / "table.hdf5");
  file.use_masses({1.5, 1.5, 1.5, 1.5});
  file.save(folder.path() / "dataset.hdf5");

  const SnapshotHeader header = read_header(context, folder.path() / "table");
  BOOST_TEST(header.initial_dark_matter_count == 4U);
  BOOST_TEST(header.units.length_cm == cgs::megaparsec);
  BOOST_TEST(header.cosmology.omega_matter.value() == 0.3);
  BOOST_TEST(!header.cosmology.omega_baryon.has_value());

  constexpr uint32_t kQuarter = 1U << 30;
  const Position expected[] = {
      {}, {kQuarter, 2 * kQuarter, 3 * kQuarter}, {kQuarter, 3 * kQuarter, 0}, {}};
  for (const char* name : {"table", "dataset"}) {
    Particles particles = load(context, folder.path() / name);
    BOOST_TEST(context.comm.sum(uint64_t{particles.size()}) == 4U);
    const ParticleView view = particles.view();
    for (size_t i = 0; i < particles.size(); ++i) {
      const uint64_t id = context.device.read(view.id, i);
      BOOST_REQUIRE((id >= 1 && id <= 4));
      BOOST_TEST((context.device.read(view.position, i) == expected[id - 1]));
      BOOST_TEST(context.device.read(view.momentum, i).x == static_cast<float>(id));
      BOOST_TEST(context.device.read(view.mass, i) == 1.5F);
    }
  }
}

WEFT_DEVICE_TEST(missing_units_follow_from_the_mass) {
  const ScratchFolder folder;
  const std::string path = folder.path() / "ic.hdf5";
  ForeignFile file;
  file.parameters.erase("UnitLength_in_cm");
  file.header["MassTable"] = {0, mass_for_box(100 * cgs::megaparsec)};
  file.save(path);
  BOOST_TEST(read_header(context, path).units.length_cm == cgs::megaparsec);
  file.use_masses(Numbers(4, mass_for_box(0.1 * cgs::megaparsec)));
  file.save(path);
  BOOST_TEST(read_header(context, path).units.length_cm == 3.085678e21);
  file.use_masses(Numbers(4, mass_for_box(cgs::megaparsec)));
  file.save(path);
  BOOST_TEST(refused_with("neither kpc/h nor Mpc/h", [&] { read_header(context, path); }));
}

WEFT_DEVICE_TEST(pieces_may_lack_a_type_but_must_belong_together) {
  const ScratchFolder folder;
  const std::string stem = folder.path() / "ic";
  ForeignFile full;
  full.header["NumFilesPerSnapshot"] = {2};
  ForeignFile empty = full;
  empty.header["NumPart_ThisFile"] = {0, 0};
  empty.datasets.clear();
  empty.save(stem + ".0.hdf5");
  BOOST_TEST(
      refused_with("ic.1.hdf5: this one of 2 pieces is missing", [&] { load(context, stem); }));
  full.save(stem + ".1.hdf5");
  for (const char* ending : {"", ".hdf5", ".0", ".0.hdf5", ".1.hdf5"}) {
    BOOST_TEST(context.comm.sum(uint64_t{load(context, stem + ending).size()}) == 4U);
  }
  full.header["BoxSize"] = {200};
  full.save(stem + ".1.hdf5");
  BOOST_TEST(refused_with("ic.1.hdf5: differs", [&] { load(context, stem); }));
}

BOOST_AUTO_TEST_CASE(counts_past_32_bits_are_read_in_both_styles) {
  const ScratchFolder folder;
  const std::string path = folder.path() / "ic.hdf5";
  constexpr uint64_t kTotal = (uint64_t{1} << 32) + 5;
  for (const auto& [total, high_word] : {std::pair{5.0, 1.0}, {kTotal, 0.0}, {kTotal, 1.0}}) {
    ForeignFile file;
    file.header["NumPart_Total"] = {0, total};
    file.header["NumPart_Total_HighWord"] = {0, high_word};
    file.save(path);
    BOOST_TEST(read_piece_header(h5::File::open(path)).snapshot.counts[1] == kTotal);
    Communicator().barrier();
  }
  // Here rows times part is past 64 bits.
  const RowRange last = even_share((uint64_t{3} << 60) + 1, 1023, 1024);
  BOOST_TEST(last.begin == 1023 * (uint64_t{3} << 50));
  BOOST_TEST(last.end == (uint64_t{3} << 60) + 1);
}

WEFT_DEVICE_TEST(bad_contents_are_refused_on_all_ranks) {
  using File = ForeignFile;
  const std::pair<const char*, std::function<void(File&)>> faults[] = {
      {"ic.hdf5: the header has no box", [](File& f) { f.header.erase("BoxSize"); }},
      {"lacks the attribute NumPart_ThisFile", [](File& f) { f.header.erase("NumPart_ThisFile"); }},
      {"BoxSize is negative", [](File& f) { f.header["BoxSize"] = {-1}; }},
      {"is not cosmological", [](File& f) { f.parameters["ComovingIntegrationOn"] = {0}; }},
      {"more than one particle has the ID 1", [](File& f) { f.datasets["ParticleIDs"][3] = 1; }},
      {"has the shape (4, 3), but the header calls for (0, 3)",
       [](File& f) { f.header["NumPart_ThisFile"][1] = 0; }},
      {"BoxSize must be one finite number", [](File& f) { f.header["BoxSize"].resize(3, 100); }},
      {"Time must be one finite number", [](File& f) { f.header["Time"] = {kNan}; }},
      {"not the scale factor of Redshift", [](File& f) { f.header["Redshift"] = {9}; }},
      {"HubbleParam is negative", [](File& f) { f.parameters["HubbleParam"] = {-1}; }},
      {"types above 5", [](File& f) { f.header["NumPart_Total"].resize(7, 1); }},
      {"is one of 2 pieces", [](File& f) { f.header["NumFilesPerSnapshot"] = {2}; }},
      {"NumPart_Total is (0, 5,", [](File& f) { f.header["NumPart_Total"][1] = 5; }},
      {"Velocities has the shape (3, 3)", [](File& f) { f.datasets["Velocities"].resize(9); }},
      {"/PartType1/ParticleIDs is missing", [](File& f) { f.datasets.erase("ParticleIDs"); }},
      {"/PartType1 is missing", [](File& f) { f.datasets.clear(); }},
      {"has no masses", [](File& f) { f.header["MassTable"][1] = 0; }},
      {"all masses are zero", [](File& f) { f.use_masses(Numbers(4, 0)); }},
      {"MassTable holds the mass -1", [](File& f) { f.header["MassTable"][1] = -1; }},
      {"ID 4 has the mass -1",
       [](File& f) {
         f.use_masses(Numbers{1, 1, 1, -1});
       }},
      {"ID 2 has the mass nan",
       [](File& f) {
         f.use_masses(Numbers{1, kNan, 1, 1});
       }},
      {"ID 4 has the position (0, nan, 0)", [](File& f) { f.datasets["Coordinates"][10] = kNan; }},
      {"ID 2 has the position (25000,", [](File& f) { f.datasets["Coordinates"][3] = 25000; }},
      {"ID 3 has the velocity (inf,", [](File& f) { f.datasets["Velocities"][6] = kInfinity; }}};
  const ScratchFolder folder;
  const std::string path = folder.path() / "ic.hdf5";
  for (const auto& fault : faults) {
    ForeignFile file;
    fault.second(file);
    file.save(path);
    BOOST_TEST(refused_with(fault.first, [&] { load(context, path); }));
  }
}

WEFT_DEVICE_TEST(other_files_are_refused) {
  const ScratchFolder folder;
  const std::string path = folder.path() / "ic.hdf5";
  const auto read = [&] { load(context, path); };
  BOOST_TEST(refused_with("ic.hdf5: no such file", read));
  BOOST_TEST(refused_with("is a folder", [&] { load(context, folder.path()); }));
  if (context.comm.is_root()) std::ofstream(path) << "Ngrid = 32\n";
  context.comm.barrier();
  BOOST_TEST(refused_with("ic.hdf5: is neither HDF5", read));
  ForeignFile().save(path);
  if (context.comm.is_root())
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
  context.comm.barrier();
  BOOST_TEST(refused_with("truncated", read));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
