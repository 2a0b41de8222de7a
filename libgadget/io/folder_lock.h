#pragma once

#include <sys/file.h>

#include <filesystem>
#include <future>
#include <string>
#include <vector>

namespace weft {

struct LockOptions {
  // How long a holder on another host must be silent to count as dead.
  double lease_seconds = 30;
  // How long a holder that was just killed may take to let go.
  double patience_seconds = 3;
  int (*lock_call)(int, int) = flock;
};

// Keeps other jobs out of a folder, for one process. Some file systems have no flock, and on others
// it holds only within a node, so the lock file is also a lease that a thread keeps renewing.
class FolderLock {
 public:
  // Creates the folder. Throws InputError if it is in use or cannot be written.
  explicit FolderLock(std::filesystem::path folder, LockOptions options = {});
  // Removes the lock file, and the folders that were made only for it.
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  // Throws if another job has taken over, as it may while this one is suspended.
  void confirm() const;

 private:
  void acquire();
  void release() noexcept;
  bool open_and_flock();
  void outwait_lease(bool has_flock) const;
  bool is_taken_over() const;
  bool renew(uint64_t beat) const;
  [[noreturn]] void refuse_as_busy() const;

  std::filesystem::path path_;
  LockOptions options_;
  std::string holder_;
  std::vector<std::filesystem::path> made_folders_;
  int descriptor_ = -1;
  bool is_held_ = false;
  std::promise<void> ending_;
  std::future<void> renewal_;
};

}  // namespace weft
