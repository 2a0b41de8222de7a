// The sizes of 8192^3 particles on 4096 ranks, none of which is allocated.
#include "gadget/memory_model.h"
#include "gadget/run.h"
#include "libgadget/domain/regions.h"
#include "libgadget/io/output_piece.h"
#include "libgadget/io/piece_plan.h"
#include "libgadget/mesh/cloud_kernels.h"
#include "libgadget/mesh/wave_table.h"
#include "libgadget/particles/sort_key.h"
#include "libgadget/physics/gravity/settings.h"
#include "libgenic/load_kernels.h"
#include "libgenic/settings.h"
#include "tests/io/fixtures.h"
#include "tests/params/refusal.h"

namespace weft {
namespace {

constexpr uint64_t kParticles = uint64_t{1} << 39;
constexpr int kRanks = 4096;
constexpr int kMesh = 16384;
constexpr int kDark = static_cast<int>(ParticleType::dark_matter);

SnapshotHeader header_of(uint64_t count) {
  SnapshotHeader header = sample_header();
  header.counts[kDark] = header.initial_dark_matter_count = count;
  return header;
}

BOOST_AUTO_TEST_SUITE(large_runs)

BOOST_AUTO_TEST_CASE(the_mesh_is_shared_out_and_indexed) {
  BOOST_TEST(automatic_mesh_size(kParticles) == kMesh);
  BOOST_TEST(Pencils::strips_for(kMesh, kRanks) == 4);
  const Pencils last(kMesh, kRanks, kRanks - 1, 4);
  BOOST_TEST(last.first_x == kMesh - 16);
  BOOST_TEST(last.first_y == kMesh - 4096);
  BOOST_TEST(last.number_at(kMesh - 1, kMesh - 1) == 4 * kMesh - 1);
  BOOST_TEST(last.first_number(kRanks) == 4 * kMesh);
  BOOST_TEST(last.floats() == uint64_t{16} * 4102 * (kMesh + 2));
  // The cell in the far corner, whose planes end beyond 2^32 bytes.
  const Stencil<kReadOutHalo> stencil({UINT32_MAX, UINT32_MAX, UINT32_MAX}, last);
  BOOST_TEST(stencil.node(3, 3, 0) == uint64_t{22} * 4102 * (kMesh + 2) - 3);
}

BOOST_AUTO_TEST_CASE(a_halo_does_not_grow_at_a_fixed_load) {
  for (const int ranks : {8, 64, 509, 512, 4096, 4099, 32768}) {
    const int size = 2 * static_cast<int>(512 * std::cbrt(ranks));
    const int strips = Pencils::strips_for(size, ranks);
    const Pencils last(size, ranks, ranks / strips * strips - 1, strips);
    const size_t with_halo = last.floats() + 2 * kReadOutHalo * last.plane_floats();
    BOOST_TEST(with_halo < 1.45 * std::pow(1024, 3));
  }
}

BOOST_AUTO_TEST_CASE(initial_conditions_keep_the_load_also_with_more_ranks_than_planes) {
  for (const auto& [side, ranks] : {std::pair{1024, 8}, {8192, kRanks}, {8192, 8 * kRanks}}) {
    const Lattice lattice{side, -0.4};
    const uint64_t load = lattice.points() / ranks;
    int uneven = 0;
    size_t floats = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const Pencils own(2 * side, ranks, rank);
      uneven += LatticeShare(lattice, own).count == load ? 0 : 1;
      floats = std::max(floats, MeshView::floats(own));
    }
    BOOST_TEST(uneven == 0);
    BOOST_TEST(floats < 1.15 * 8 * load);
  }
}

BOOST_AUTO_TEST_CASE(initial_conditions_need_only_small_tables) {
  const auto factors = WaveTable::tabulate([](double) { return 1; }, 3 * (kMesh / 2) * (kMesh / 2));
  BOOST_TEST(factors.size() * sizeof(float) < 500'000U);
  // On a smaller mesh, since a rank draws all seeds to find its own.
  const Pencils last(1024, kRanks, kRanks - 1);
  BOOST_TEST(column_seeds(1, last.slabs).size() == 1024U * 16);
  BOOST_TEST(row_seeds(1, {{512, 0}, last}).size() == 512U * 512 / kRanks);
}

BOOST_AUTO_TEST_CASE(initial_conditions_are_refused_only_beyond_a_ranks_limit) {
  const auto read = [](int ranks) {
    Params params = Params::from_text(genic_parameters(),
                                      "Ngrid 8192\nBoxSize 8192000\nRedshift 99\nSeed 1\n"
                                      "Omega0 0.3\nOmegaBaryon 0.05\nOmegaLambda 0.7\n"
                                      "HubbleParam 0.7\nWhichSpectrum 1\nSigma8 0.8");
    return read_ic_settings(params, ranks);
  };
  BOOST_TEST(read(kRanks).mesh_size == kMesh);
  BOOST_TEST(refused_with("puts 2147483648 particles on one rank", [&] { read(256); }));
}

BOOST_AUTO_TEST_CASE(a_rank_finds_any_owner_from_a_short_list) {
  constexpr uint32_t kRank = 1234;
  // Cuts as ragged as the balance leaves them, at a 256th of a share.
  const uint64_t grain = keys_per_cell(0) / kRanks / 256;
  std::vector<uint64_t> ends(kRanks, keys_per_cell(0));
  for (int rank = 0; rank + 1 < kRanks; ++rank) ends[rank] = (256 * (rank + 1) + 85) * grain;
  const std::vector<Region> regions = foreign_regions(ends, {}, kRank);
  BOOST_TEST(regions.size() * sizeof(Region) < 3'000'000U);
  const DomainView domain{{regions.data(), regions.size()}, kRank};
  const SortKey packing(kRanks);
  const KernelScope scope;
  for (const uint32_t rank : {0U, kRank, kRank + 1, kRanks - 1U}) {
    BOOST_TEST(domain.owner(hilbert_corner(ends[rank] - 1, kKeyLevels)) == rank);
    BOOST_TEST(packing.top(packing.pack(rank, ends[rank] - 1)) == rank);
  }
}

BOOST_AUTO_TEST_CASE(few_writers_write_every_row_once) {
  std::vector<TypeCounts> held(kRanks);
  for (int rank = 0; rank < kRanks; ++rank) {
    held[rank][kDark] = kParticles / kRanks + (rank % 2 == 0 ? 1 : -1) * int64_t{12'345'678};
  }
  const PieceLimits limits;
  BOOST_TEST(limits.piece_count(kParticles) == 1024U);
  const RowOwners owners(held, limits.plan(kParticles, 1024, kRanks));
  BOOST_TEST(owners.totals()[kDark] == kParticles);
  const PiecePlan& plan = owners.plan();
  Counts writers(plan.wave_count(limits.writers));
  uint64_t next_row = 0;
  for (int rank = 0; rank < kRanks; ++rank) {
    const RowRange rows = owners.written(kDark, rank);
    BOOST_TEST(rows.begin == std::exchange(next_row, rows.end));
    BOOST_TEST(rows.size() == uint64_t{1} << 27);
    BOOST_TEST(plan.writer_of(plan.legs_of(rank).begin) == rank);
    ++writers.at(plan.wave_of(rank, limits.writers));
  }
  BOOST_TEST(next_row == kParticles);
  BOOST_TEST(writers == Counts(32, 128));
}

BOOST_AUTO_TEST_CASE(a_writer_holds_no_more_in_a_larger_run) {
  constexpr uint64_t kLoad = 100'000'007;
  const PieceLimits limits;
  for (const int ranks : {1, 7, 1024, 1531, 4099, 32768}) {
    const uint64_t count = kLoad * ranks;
    for (const uint64_t pieces : {uint64_t{1}, limits.piece_count(count)}) {
      const PiecePlan plan = limits.plan(count, pieces, ranks);
      const RowOwners owners(std::vector<TypeCounts>(ranks, {0, kLoad}), plan);
      Counts writers(plan.wave_count(limits.writers));
      uint64_t most = 0;
      size_t out_of_turn = 0;
      for (uint64_t leg = 0, last_wave = 0; leg < pieces * plan.legs; ++leg) {
        const uint64_t wave = plan.wave_of(plan.writer_of(leg), limits.writers);
        if (std::exchange(last_wave, wave) >= wave && leg % plan.legs > 0) ++out_of_turn;
        ++writers.at(wave);
        most = std::max(most, owners.written(kDark, plan.writer_of(leg)).size());
      }
      BOOST_TEST(most < 2 * kLoad);
      BOOST_TEST(out_of_turn == 0U);
      BOOST_TEST(std::ranges::max(writers) <= limits.writers);
    }
  }
}

// The file is nearly all holes. Its checksums are too many for a dataset's own header.
BOOST_AUTO_TEST_CASE(later_legs_reach_the_far_end_of_a_piece) {
  constexpr uint64_t kRows = kParticles / 1024;
  const ScratchFolder folder;
  const std::vector<uint32_t> words(3 * kBlockRows, 7);
  OutputLeg leg{.path = folder.path() / std::to_string(Communicator().rank()),
                .header = {.snapshot = header_of(kRows)},
                .is_first = true};
  leg.header.counts[kDark] = kRows;
  leg.datasets = {{kDark, {"Sevens", {}, Element::uint32, 3}, words.data()}};
  leg.rows[kDark] = {0, kBlockRows};
  PendingFile pending = write_leg(leg);
  leg.is_first = false;
  leg.rows[kDark] = {kRows - kBlockRows, kRows};
  write_leg(leg);
  pending.publish();

  const h5::File file = h5::File::open(leg.path);
  const h5::Dataset dataset = file.dataset("PartType1/Sevens");
  std::vector<uint32_t> last(words.size());
  dataset.read<uint32_t>(kRows - kBlockRows, last);
  BOOST_TEST(last == words);
  std::vector<uint64_t> expected(kRows / kBlockRows);
  expected.front() = expected.back() = checksum(std::as_bytes(std::span(words)));
  BOOST_TEST(dataset.array<uint64_t>(kChecksumAttribute) == expected);
}

BOOST_AUTO_TEST_CASE(a_header_keeps_the_counts) {
  const ScratchFolder folder;
  const std::string path = folder.path() / std::to_string(Communicator().rank());
  PieceHeader header{.snapshot = header_of(kParticles)};
  header.snapshot.piece_count = 1024;
  header.counts[kDark] = kParticles / 1024;
  write_piece_header(h5::File::create(path), header);
  const PieceHeader read = read_piece_header(h5::File::open(path));
  BOOST_TEST(read.snapshot.counts[kDark] == kParticles);
  BOOST_TEST(read.snapshot.initial_dark_matter_count == kParticles);
  BOOST_TEST(read.counts[kDark] == uint64_t{1} << 29);
}

BOOST_AUTO_TEST_CASE(a_rank_needs_little_more_than_in_a_small_run) {
  const Params params = Params::from_text(run_parameters(), "SnapshotWithFOF 1");
  const MemoryNeed small = predict_memory(params, header_of(kParticles / 512), kRanks / 512, true);
  const MemoryNeed large = predict_memory(params, header_of(kParticles), kRanks, true);
  BOOST_TEST_MESSAGE(describe_memory(small) << "; " << describe_memory(large));
  BOOST_TEST(large.device > small.device);
  BOOST_TEST(large.device < 1.15 * small.device);
  BOOST_TEST(large.host < 1.1 * small.host);
}

BOOST_AUTO_TEST_CASE(a_node_needs_room_for_its_writers_alone) {
  constexpr uint64_t kPiece = uint64_t{1} << 27;
  constexpr double kPieceBytes = 36.0 * kPiece;
  const Params params = Params::from_text(run_parameters(), "SnapshotWithFOF 0");
  // Eight pieces, on two or on sixteen nodes of 128 cores.
  for (const auto& [ranks, writers] : {std::pair{256, 4}, {2048, 1}}) {
    const MemoryNeed need = predict_memory(params, header_of(8 * kPiece), ranks, false);
    const double without_piece = need.host - kPieceBytes;
    BOOST_TEST(128 * need.host_on_node(128) == 128 * without_piece + writers * kPieceBytes,
               boost::test_tools::tolerance(1e-9));
    BOOST_TEST(need.host_on_node(1) == need.host);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
