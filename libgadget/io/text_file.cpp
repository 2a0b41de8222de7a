#include "libgadget/io/text_file.h"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "libgadget/io/pending_file.h"
#include "libgadget/params/text_file.h"

namespace weft {

void replace_text_file(const std::filesystem::path& path, std::string_view text) {
  PendingFile file(path);
  append_text_file(file.temporary_path(), text);
  file.sync();
  file.publish();
}

void append_text_file(const std::filesystem::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::app);
  file << text;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "writing " + path.string());
}

std::string read_text_if_there(const Communicator& comm, const std::filesystem::path& path) {
  constexpr size_t kMaxBytes = size_t{1} << 28;
  std::string text;
  comm.agree([&] {
    std::error_code unreachable;
    if (comm.is_root() && std::filesystem::exists(path, unreachable)) {
      text = read_text_file(path, kMaxBytes);
    }
  });
  return comm.broadcast(text);
}

}  // namespace weft
