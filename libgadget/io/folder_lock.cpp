#include "libgadget/io/folder_lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#include "libgadget/core/error.h"
#include "libgadget/core/stopwatch.h"
#include "libgadget/io/host.h"
#include "libgadget/params/text_file.h"

namespace weft {
namespace {

namespace fs = std::filesystem;
using Seconds = std::chrono::duration<double>;

constexpr int kBeatsPerLease = 15;
constexpr Seconds kPollInterval{0.02};

// Opens the file anew, which makes NFS fetch it.
std::string first_line(const fs::path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

bool is_open_as(int descriptor, const fs::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

[[noreturn]] void fail() { throw std::system_error(errno, std::generic_category()); }

}  // namespace

FolderLock::FolderLock(fs::path folder, LockOptions options)
    : path_(folder / "lock"),
      options_(options),
      holder_(fmt::format("{} {} {:08x}", host_name(), getpid(), std::random_device()())) {
  try {
    for (; !folder.empty() && !fs::exists(fs::symlink_status(folder));
         folder = folder.parent_path()) {
      made_folders_.push_back(folder);
    }
    fs::create_directories(path_.parent_path());
    acquire();
  } catch (const std::system_error& error) {
    release();
    throw InputError(fmt::format("{}: cannot write in this folder: {}",
                                 path_.parent_path().string(), error.code().message()));
  } catch (const InputError&) {
    release();
    throw;
  }
  renewal_ = std::async(std::launch::async, [this, ending = ending_.get_future()] {
    const Seconds interval(options_.lease_seconds / kBeatsPerLease);
    for (uint64_t beat = 1;
         ending.wait_for(interval) == std::future_status::timeout && !is_taken_over(); ++beat) {
      renew(beat);
    }
  });
}

FolderLock::~FolderLock() {
  ending_.set_value();
  renewal_.wait();
  release();
}

void FolderLock::acquire() {
  const bool has_flock = open_and_flock();
  outwait_lease(has_flock);
  is_held_ = true;
  if (ftruncate(descriptor_, 0) != 0 || !renew(0)) fail();
  // Of two jobs that took the lease at once, the one that wrote last keeps it.
  if (!has_flock) std::this_thread::sleep_for(Seconds(options_.lease_seconds / kBeatsPerLease));
  if (is_taken_over()) refuse_as_busy();
}

void FolderLock::release() noexcept {
  if (is_held_ && !is_taken_over()) unlink(path_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
  for (const fs::path& folder : made_folders_) rmdir(folder.c_str());
}

// False if the file system has no flock.
bool FolderLock::open_and_flock() {
  for (const Stopwatch waited;; std::this_thread::sleep_for(kPollInterval)) {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0) fail();
    const bool locked = options_.lock_call(descriptor_, LOCK_EX | LOCK_NB) == 0;
    if (!locked && errno != EWOULDBLOCK && errno != EINTR) return false;
    // The last holder may have removed the file between the two calls.
    if (locked && is_open_as(descriptor_, path_)) return true;
    if (waited.seconds() > options_.patience_seconds) refuse_as_busy();
  }
}

// Watches for a change rather than reading a time, since the hosts' clocks may differ.
void FolderLock::outwait_lease(bool has_flock) const {
  const std::string lease = first_line(path_);
  std::string host;
  pid_t process = 0;
  if (!(std::istringstream(lease) >> host >> process) || process <= 0) return;
  const auto is_known_dead = [&] {
    return host == host_name() && (has_flock || (kill(process, 0) != 0 && errno == ESRCH));
  };
  for (const Stopwatch waited; !is_known_dead() && waited.seconds() < options_.lease_seconds;) {
    std::this_thread::sleep_for(kPollInterval);
    if (first_line(path_) != lease) refuse_as_busy();
  }
}

bool FolderLock::is_taken_over() const {
  const std::string lease = first_line(path_);
  return !lease.empty() && !lease.starts_with(holder_);
}

// In place, so that it needs no room on a full disk.
bool FolderLock::renew(uint64_t beat) const {
  const std::string lease = fmt::format("{} {:012d}\n", holder_, beat);
  const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (file < 0) return false;
  const bool written = write(file, lease.data(), lease.size()) == std::ssize(lease);
  return close(file) == 0 && written;
}

void FolderLock::confirm() const {
  if (is_taken_over()) {
    throw std::runtime_error(path_.parent_path().string() + ": another job has taken over");
  }
}

void FolderLock::refuse_as_busy() const {
  std::string host;
  pid_t process = 0;
  std::istringstream(first_line(path_)) >> host >> process;
  throw InputError(fmt::format("{}: is in use by another job, process {} on {}",
                               path_.parent_path().string(), process, excerpt(host)));
}

}  // namespace weft
