#include "libgadget/io/binary_records.h"

#include <fmt/format.h>

#include <cctype>
#include <map>

namespace weft {
namespace {

constexpr uint64_t kLengthBytes = sizeof(uint32_t);
constexpr uint64_t kTagRecordBytes = 8;
constexpr uint64_t kHeaderBytes = 256;

// Reads numbers one after the other.
struct Cursor {
  const RawFile* file;
  bool swapped;
  uint64_t offset;

  template <class T>
  std::vector<T> take(size_t count) {
    std::vector<T> values(count);
    const std::span bytes = std::as_writable_bytes(std::span(values));
    file->read(offset, bytes);
    Scalar{.bytes = sizeof(T), .swapped = swapped}.to_native_order(bytes);
    offset += bytes.size();
    return values;
  }
  template <class T>
  T take() {
    return take<T>(1)[0];
  }
};

// GADGET-4's header has three arrays of 8 bytes a type, and 48 bytes more. 0 for another length.
size_t gadget4_type_count(uint64_t header_bytes) {
  for (size_t types = 1; types <= 16; ++types) {
    if (header_bytes == 24 * types + 48) return types;
  }
  return 0;
}

bool is_header_length(uint64_t bytes) {
  return bytes == kHeaderBytes || gadget4_type_count(bytes) > 0;
}

BinaryRecord take_record(Cursor& cursor) {
  const uint64_t start = cursor.offset;
  const auto length = cursor.take<uint32_t>();
  // The length of a record of 4 GB or more has wrapped.
  for (uint64_t bytes = length; start + bytes + 2 * kLengthBytes <= cursor.file->size();
       bytes += uint64_t{1} << 32) {
    cursor.offset = start + kLengthBytes + bytes;
    if (cursor.take<uint32_t>() == length) return {"", start + kLengthBytes, bytes};
  }
  throw FileError(
      fmt::format("is truncated or damaged: the record of {} bytes at byte {} does not end in its "
                  "length",
                  length, start));
}

BinaryRecord take_tagged_record(Cursor& cursor) {
  const BinaryRecord label = take_record(cursor);
  if (label.bytes != kTagRecordBytes) {
    throw FileError(fmt::format("is damaged: byte {} should start a block's name", label.offset));
  }
  BinaryRecord record = take_record(cursor);
  for (const unsigned char letter : Cursor{cursor.file, false, label.offset}.take<char>(4)) {
    if (std::isgraph(letter) != 0) record.tag += static_cast<char>(letter);
  }
  if (record.tag.empty()) record.tag += '?';
  return record;
}

using Numbers = std::map<std::string, double>;

void take_doubles(Cursor& cursor, std::initializer_list<const char*> names, Numbers& numbers) {
  for (const char* name : names) numbers[name] = cursor.take<double>();
}

PieceHeader header_from(const Numbers& numbers, const std::vector<uint64_t>& counts,
                        const std::vector<uint64_t>& totals, const std::vector<double>& masses) {
  PieceHeader header = header_from_numbers([&](const std::string& name) {
    return numbers.contains(name) ? std::optional(numbers.at(name)) : std::nullopt;
  });
  header.counts = by_type(counts, "the header");
  header.snapshot.counts = by_type(totals, "the header");
  header.mass_table = by_type(masses, "the header");
  return header;
}

void read_gadget2_header(Cursor cursor, BinaryFile& file) {
  const auto take_counts = [&] {
    const auto words = cursor.take<uint32_t>(kTypeCount);
    return std::vector<uint64_t>(words.begin(), words.end());
  };
  Numbers numbers;
  const auto counts = take_counts();
  const auto masses = cursor.take<double>(kTypeCount);
  take_doubles(cursor, {"Time", "Redshift"}, numbers);
  cursor.take<int32_t>(2);  // flags of star formation and feedback
  const auto totals = take_counts();
  file.has_cooling = cursor.take<int32_t>() == 1;
  numbers["NumFilesPerSnapshot"] = cursor.take<int32_t>();
  take_doubles(cursor, {"BoxSize", "Omega0", "OmegaLambda", "HubbleParam"}, numbers);
  // Two flags, and the totals' high words, which older writers leave as junk.
  cursor.take<int32_t>(2 + kTypeCount);
  file.header = header_from(numbers, counts, totals, masses);
  file.header.holds_entropy = cursor.take<int32_t>() == 1;
  const bool lacks_totals =
      file.header.snapshot.counts == TypeCounts{} && file.header.snapshot.piece_count == 1;
  file.header.totals = lacks_totals ? PieceHeader::Totals::missing : PieceHeader::Totals::low_words;
}

void read_gadget4_header(Cursor cursor, size_t types, BinaryFile& file) {
  Numbers numbers;
  const auto counts = cursor.take<uint64_t>(types);
  const auto totals = cursor.take<uint64_t>(types);
  const auto masses = cursor.take<double>(types);
  take_doubles(cursor, {"Time", "Redshift", "BoxSize"}, numbers);
  numbers["NumFilesPerSnapshot"] = cursor.take<int32_t>();
  file.header = header_from(numbers, counts, totals, masses);
  file.is_gadget4 = true;
}

BinaryFile scan(Cursor cursor, bool is_tagged) {
  constexpr int kMaxRecords = 1000;
  const auto take = is_tagged ? take_tagged_record : take_record;
  BinaryFile file{.swapped = cursor.swapped};
  const BinaryRecord head = take(cursor);
  if (!is_header_length(head.bytes)) {
    throw FileError(fmt::format("has a header of {} bytes, not {}", head.bytes, kHeaderBytes));
  }
  const Cursor in_header{cursor.file, cursor.swapped, head.offset};
  if (head.bytes == kHeaderBytes) {
    read_gadget2_header(in_header, file);
  } else {
    read_gadget4_header(in_header, gadget4_type_count(head.bytes), file);
  }
  for (int count = 0; cursor.offset < cursor.file->size(); ++count) {
    if (count == kMaxRecords) throw FileError(fmt::format("has over {} records", kMaxRecords));
    if (BinaryRecord record = take(cursor); record.bytes > 0) file.records.push_back(record);
  }
  return file;
}

}  // namespace

std::optional<BinaryFile> scan_binary_file(const RawFile& file) {
  if (file.size() < kLengthBytes) return std::nullopt;
  for (const bool swapped : {false, true}) {
    const Cursor start{&file, swapped, 0};
    const auto length = Cursor(start).take<uint32_t>();
    if (length == kTagRecordBytes || is_header_length(length)) {
      return scan(start, length == kTagRecordBytes);
    }
  }
  return std::nullopt;
}

}  // namespace weft
