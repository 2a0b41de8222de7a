#include "libgadget/io/text_file.h"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "libgadget/io/pending_file.h"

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

}  // namespace weft
