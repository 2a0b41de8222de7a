#include "libgadget/io/stored_column.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace weft {
namespace {

template <class From, class To, class Change>
void transform_values(const std::byte* from, void* to, size_t count, Change change) {
  for (size_t i = 0; i < count; ++i) {
    From value;
    std::memcpy(&value, from + i * sizeof(From), sizeof(From));
    const To changed = change(value);
    std::memcpy(static_cast<std::byte*>(to) + i * sizeof(To), &changed, sizeof(To));
  }
}

// Calls `use` with a zero of the unsigned type of this width.
template <class Use>
void with_unsigned(size_t bytes, Use use) {
  if (bytes == 1) return use(uint8_t{});
  if (bytes == 2) return use(uint16_t{});
  return bytes == 4 ? use(uint32_t{}) : use(uint64_t{});
}

[[noreturn]] void refuse_with_errno() {
  throw FileError("cannot be read: " + std::generic_category().message(errno));
}

}  // namespace

void Scalar::to_native_order(std::span<std::byte> values) const {
  if (!swapped) return;
  with_unsigned(bytes, [&]<class Word>(Word) {
    transform_values<Word, Word>(values.data(), values.data(), values.size() / sizeof(Word),
                                 [](Word word) { return boost::endian::endian_reverse(word); });
  });
}

template <class To>
void Scalar::convert(const std::byte* values, std::span<To> converted) const {
  const auto convert_from = [&]<class From>(From) {
    transform_values<From, To>(values, converted.data(), converted.size(),
                               [](From value) { return static_cast<To>(value); });
  };
  if (kind == Kind::real) return bytes == 4 ? convert_from(float{}) : convert_from(double{});
  with_unsigned(bytes, [&]<class Word>(Word word) {
    kind == Kind::signed_integer ? convert_from(std::make_signed_t<Word>{}) : convert_from(word);
  });
}

template void Scalar::convert(const std::byte*, std::span<float>) const;
template void Scalar::convert(const std::byte*, std::span<double>) const;
template void Scalar::convert(const std::byte*, std::span<uint32_t>) const;
template void Scalar::convert(const std::byte*, std::span<uint64_t>) const;

RawFile::RawFile(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) refuse_with_errno();
}

RawFile::~RawFile() { close(descriptor_); }

uint64_t RawFile::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) refuse_with_errno();
  return status.st_size;
}

void RawFile::read(uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) refuse_with_errno();
    if (count == 0) throw FileError(fmt::format("is truncated: it has no byte {}", offset));
    offset += count;
    bytes = bytes.subspan(count);
  }
}

RowReader::RowReader(const StoredColumn& column, RowRange rows) : column_(&column) {
  RowRange held;
  for (const Extent& extent : column.extents) {
    held = {held.end, held.end + extent.rows};
    if (held.overlap(rows).size() > 0) parts_.emplace_back(extent, held);
  }
}

void RowReader::read(RowRange rows, std::byte* bytes) const {
  if (column_->produce) return column_->produce(rows, bytes);
  const size_t row_bytes = column_->row_bytes();
  for (const Part& part : parts_) {
    const RowRange wanted = rows.overlap(part.rows);
    if (wanted.size() == 0) continue;
    part.file.read(part.offset + (wanted.begin - part.rows.begin) * row_bytes,
                   {bytes + (wanted.begin - rows.begin) * row_bytes, wanted.size() * row_bytes});
  }
}

}  // namespace weft
