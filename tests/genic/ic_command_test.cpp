#include <cmath>

#include "gadget/ic.h"
#include "libgadget/io/snapshot_reader.h"
#include "tests/params/refusal.h"
#include "tests/support.h"

namespace weft {
namespace {

using boost::test_tools::tolerance;

// `weft params ic` with the required names filled in.
void make_ics(Context& context, const std::filesystem::path& folder,
              std::vector<std::string> overrides) {
  const std::string help = describe_parameters(ic_parameters());
  const std::string required =
      "FileBase IC\nNgrid 8\nSeed 3\nSigma8 0.8\nOmega0 1\nOmegaBaryon 0.05\nOmegaLambda "
      "0\nHubbleParam 0.7\n";
  overrides.insert(overrides.end(),
                   {"OutputDir=" + folder.string(), "WhichSpectrum=1", "RadiationOn=0"});
  Params params = Params::from_text(ic_parameters(), help + required, overrides);
  ic_command(context, params);
}

struct Summary {
  SnapshotHeader header;
  double rms_momentum;
};

Summary summarise(Context& context, const std::filesystem::path& path) {
  const SnapshotHeader header = read_header(context, path);
  Particles particles(context.device);
  read_particles(context, path, header, particles);
  double sum = 0;
  for (const Vec3f momentum : context.device.download(particles.view().momentum))
    sum += dot(momentum, momentum);
  return {header, std::sqrt(context.comm.sum(sum) / static_cast<double>(header.counts[1]))};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(ic_files)

WEFT_DEVICE_TEST(another_redshift_and_other_units_give_the_same_universe) {
  const ScratchFolder folder;
  make_ics(context, folder.path() / "early", {"Redshift=99", "BoxSize=67770"});
  make_ics(context, folder.path() / "late",
           {"Redshift=24", "BoxSize=67.77", "UnitLength_in_cm=3.085678e24",
            "UnitVelocity_in_cm_per_s=100"});
  const Summary early = summarise(context, folder.path() / "early/IC.hdf5");
  const Summary late = summarise(context, folder.path() / "late/IC.hdf5");
  BOOST_TEST(late.header.counts[1] == 512U);
  BOOST_TEST(late.header.box == 67.77);
  BOOST_TEST(late.header.scale_factor == 0.04);
  BOOST_TEST(late.header.attributes.at("Seed") == 3);
  // In Einstein-de Sitter momenta grow as a^(3/2); the later ones are in m/s.
  BOOST_TEST(late.rms_momentum / early.rms_momentum == 8 * 1000, tolerance(1e-5));
}

WEFT_DEVICE_TEST(refused_input_leaves_nothing_behind) {
  const ScratchFolder folder;
  BOOST_TEST(refused_with("Nmesh", [&] {
    make_ics(context, folder.path() / "out", {"Redshift=9", "BoxSize=1e4", "Nmesh=7"});
  }));
  BOOST_TEST(std::filesystem::is_empty(folder.path()));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
