#include "libgadget/io/checkpoint.h"

#include <cerrno>
#include <fstream>

#include "libgadget/core/error.h"
#include "libgadget/io/checksum.h"
#include "libgadget/io/folder_lock.h"
#include "libgadget/io/job_control.h"
#include "tests/io/fixtures.h"
#include "tests/particles/signed_particles.h"

namespace weft {
namespace {

// Rank 0 has more than a block of gas, and rank 1 nothing.
void fill(const Communicator& comm, SignedParticles& particles) {
  if (comm.rank() == 1) return;
  const uint64_t first = uint64_t{1000000} * comm.rank();
  add_samples(particles, ParticleType::gas, first, comm.is_root() ? kBlockRows + 9 : 50);
  add_samples(particles, ParticleType::dark_matter, first + 100000, 70);
  add_samples(particles, ParticleType::star, first + 200000, 5);
  particles.sign(IndexList::run(0, particles.size()));
  particles.sort();
}

uint64_t sum_ids(const Communicator& comm, Particles& particles) {
  return comm.sum(total(particles.device().download(particles.view().id)));
}

template <int kError>
int failing_flock(int /*descriptor*/, int /*operation*/) {
  errno = kError;
  return -1;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(checkpoints)

WEFT_DEVICE_TEST(each_rank_gets_its_rows_back_and_newer_columns_stay) {
  const ScratchFolder folder;
  Device& device = context.device;
  SignedParticles written(device);
  fill(context.comm, written);
  const NamedNumbers state{{"numbers", {0.1, 1e300}}};
  write_checkpoint(context, folder.path(), sample_header(), state, written);

  CheckpointReader reader(context, folder.path());
  SignedParticles read(device);
  reader.read_particles(read);
  const auto newer = read.base().add_column<uint32_t>("newer");
  reader.read_new_columns(read);
  BOOST_TEST((reader.state() == state));
  BOOST_TEST((device.download(read.view().id) == device.download(written.view().id)));
  BOOST_TEST(read.slots_follow_owners());
  BOOST_TEST((device.download(read.base()[newer]) == std::vector<uint32_t>(read.size())));
}

WEFT_DEVICE_TEST(slots_follow_their_owners_to_other_rank_counts) {
  Context alone{context.device, Communicator(MPI_COMM_SELF), context.log};
  for (const auto& [from, to] : {std::pair(&context, &alone), std::pair(&alone, &context)}) {
    const ScratchFolder folder;
    SignedParticles written(context.device);
    if (from == &context || context.comm.is_root()) {
      fill(from->comm, written);
      write_checkpoint(*from, folder.path(), sample_header(), {}, written);
    }
    const uint64_t expected = sum_ids(context.comm, written);
    SignedParticles read(context.device);
    CheckpointReader(*to, folder.path()).read_particles(read);
    read.sort();
    BOOST_TEST(read.slots_follow_owners());
    BOOST_TEST(sum_ids(to->comm, read) == expected);
  }
}

WEFT_DEVICE_TEST(pieces_of_two_checkpoints_are_refused) {
  const ScratchFolder first;
  const ScratchFolder second;
  SignedParticles particles(context.device);
  fill(context.comm, particles);
  write_checkpoint(context, first.path(), sample_header(), {}, particles);
  write_checkpoint(context, second.path(), sample_header(), {}, particles);
  if (context.comm.is_root()) {
    std::filesystem::rename(second.path() / "state.0.hdf5", first.path() / "state.0.hdf5");
  }
  context.comm.barrier();
  BOOST_CHECK_THROW(CheckpointReader(context, second.path()), InputError);
  if (context.comm.size() > 1)
    BOOST_CHECK_THROW(CheckpointReader(context, first.path()), InputError);
}

BOOST_AUTO_TEST_CASE(a_snapshot_long_after_the_last_checkpoint_gets_one) {
  const ScratchFolder folder;
  JobControl eager(Communicator(), folder.path(), {.replay = 0});
  BOOST_TEST(!eager.after_step(false).writes_checkpoint);
  BOOST_TEST(eager.after_step(true).writes_checkpoint);
  BOOST_TEST(!JobControl(Communicator(), folder.path(), {}).after_step(true).writes_checkpoint);
}

BOOST_AUTO_TEST_CASE(a_job_leaves_time_for_its_checkpoint) {
  const ScratchFolder folder;
  JobControl control(Communicator(), folder.path(), {.run_time = 1000});
  BOOST_TEST(control.after_step(false).stop_reason.empty());
  control.begin_steps(Communicator().is_root() ? uint64_t{1} << 36 : 0);
  BOOST_TEST(control.after_step(false).stop_reason == "the time limit");
}

BOOST_AUTO_TEST_CASE(a_folder_has_one_holder_with_or_without_flock) {
  const ScratchFolder folder;
  if (!Communicator().is_root()) return;
  for (const auto call : {LockOptions().lock_call, failing_flock<ENOLCK>, failing_flock<ENOSYS>,
                          failing_flock<524>}) {
    const LockOptions options{.lease_seconds = 1.5, .patience_seconds = 0, .lock_call = call};
    const FolderLock holder(folder.path() / "a/b", options);
    BOOST_CHECK_THROW(FolderLock(folder.path() / "a/b", options), InputError);
    BOOST_CHECK_NO_THROW(holder.confirm());
  }
  BOOST_TEST(std::filesystem::is_empty(folder.path()));
}

BOOST_AUTO_TEST_CASE(a_silent_lease_expires_and_its_holder_finds_out) {
  const ScratchFolder folder;
  if (!Communicator().is_root()) return;
  const auto lease_elsewhere = [&] {
    std::ofstream(folder.path() / "lock") << "elsewhere 1 0 0\n";
  };
  lease_elsewhere();
  const Stopwatch waited;
  { const FolderLock next(folder.path(), {.lease_seconds = 0.2}); }
  BOOST_TEST(waited.seconds() >= 0.2);

  const FolderLock ousted(folder.path());
  lease_elsewhere();
  BOOST_CHECK_THROW(ousted.confirm(), std::runtime_error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
