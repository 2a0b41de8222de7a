#include "libgadget/io/bigfile.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>

#include "libgadget/params/text_file.h"

namespace weft::bigfile {
namespace {

constexpr size_t kMaxTextBytes = size_t{1} << 24;

std::optional<uint64_t> parse_count(std::string_view word, int base = 10) {
  uint64_t value = 0;
  const char* last = word.data() + word.size();
  const auto [end, error] = std::from_chars(word.data(), last, value, base);
  return error == std::errc{} && end == last ? std::optional(value) : std::nullopt;
}

// One of NumPy's, such as <f8.
Scalar parse_dtype(std::string_view dtype) {
  const bool swapped = dtype.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  if (dtype.find_first_of("<>=|") == 0) dtype.remove_prefix(1);
  if (dtype.size() != 2 || dtype.find_first_of("1248", 1) != 1) return {};
  const size_t bytes = dtype[1] - '0';
  if (dtype[0] == 'f' && bytes >= 4) return {Scalar::Kind::real, bytes, swapped};
  if (dtype[0] == 'i') return {Scalar::Kind::signed_integer, bytes, swapped};
  if (dtype[0] == 'u' || dtype[0] == 'b') return {Scalar::Kind::unsigned_integer, bytes, swapped};
  return {};
}

// The words of a block's header, one after the other.
class HeaderWords {
 public:
  HeaderWords(const std::filesystem::path& root, const std::string& block)
      : place_(block + "/header"),
        text_(read_text_file(root / place_, kMaxTextBytes)),
        words_(split_words(text_, " \t\r\n:")) {}

  std::string_view word(std::string_view expected) {
    if (next_ == words_.size()) throw FileError(fmt::format("{} ends before {}", place_, expected));
    return words_[next_++];
  }
  uint64_t count(std::string_view expected, int base = 10) {
    const std::string_view found = word(expected);
    const std::optional<uint64_t> value = parse_count(found, base);
    if (!value) refuse(found, expected);
    return *value;
  }
  HeaderWords& after(std::string_view key) {
    if (const std::string_view found = word(key); found != key) refuse(found, key);
    return *this;
  }

 private:
  [[noreturn]] void refuse(std::string_view found, std::string_view expected) const {
    throw FileError(fmt::format("{} has {} in place of {}", place_, excerpt(found), expected));
  }

  std::string place_;
  std::string text_;
  std::vector<std::string_view> words_;
  size_t next_ = 0;
};

}  // namespace

bool has_block(const std::filesystem::path& root, const std::string& block) {
  std::error_code unreachable;
  return std::filesystem::exists(root / block / "header", unreachable);
}

StoredColumn open_block(const std::filesystem::path& root, const std::string& block) {
  constexpr uint64_t kMaxComponents = 1 << 20;
  HeaderWords words(root, block);
  StoredColumn column{.place = "the block " + block, .byte_sum = 0};
  column.scalar = parse_dtype(words.after("DTYPE").word("a type"));
  column.components = words.after("NMEMB").count("a number of columns");
  if (!column.scalar.is_number() || column.components == 0 || column.components > kMaxComponents) {
    return {column.place};
  }
  const uint64_t file_count = words.after("NFILE").count("a number of files");
  for (uint64_t number = 0; number < file_count; ++number) {
    const std::string name = fmt::format("{:06X}", number);
    const uint64_t rows = words.after(name).count("a number of rows");
    *column.byte_sum += words.count("a checksum");
    words.word("a folded checksum");
    if (rows == 0) continue;
    std::error_code failure;
    const uint64_t bytes = std::filesystem::file_size(root / block / name, failure);
    if (failure) throw FileError(fmt::format("{}/{}: {}", block, name, failure.message()));
    if (bytes / column.row_bytes() < rows) {
      throw FileError(fmt::format("{}/{} is truncated: it holds {} of {} rows", block, name,
                                  bytes / column.row_bytes(), rows));
    }
    column.extents.push_back({root / block / name, 0, rows});
    column.rows += rows;
  }
  return column;
}

Attributes::Attributes(const std::filesystem::path& root, const std::string& block)
    : place_(block + "/attr-v2") {
  std::error_code unreachable;
  if (!std::filesystem::exists(root / place_, unreachable) &&
      std::filesystem::exists(root / block / "attr", unreachable)) {
    throw FileError(block + " has only the old binary attributes; Weft reads attr-v2");
  }
  const std::string text = read_text_file(root / place_, kMaxTextBytes);
  for (const std::string_view line : split_lines(text)) {
    const auto words = split_words(line, kBlanks);
    if (!words.empty()) lines_[std::string(words[0])] = line;
  }
}

// A line is: name, dtype, count, the bytes in hexadecimal, and a comment.
template <class T>
std::vector<T> Attributes::array(const std::string& name) const {
  if (!contains(name)) throw FileError(fmt::format("{} lacks the attribute {}", place_, name));
  const auto refuse = [&] { throw FileError(fmt::format("{}: {} is damaged", place_, name)); };
  const auto words = split_words(lines_.at(name), kBlanks);
  if (words.size() < 4) refuse();
  const Scalar scalar = parse_dtype(words[1]);
  const std::string_view digits = words[3];
  if (!scalar.is_number() || digits.size() % (2 * scalar.bytes) != 0) refuse();
  std::vector<std::byte> bytes(digits.size() / 2);
  for (size_t i = 0; i < bytes.size(); ++i) {
    const uint64_t byte = parse_count(digits.substr(2 * i, 2), 16).value_or(256);
    if (byte > 255) refuse();
    bytes[i] = static_cast<std::byte>(byte);
  }
  std::vector<T> values(bytes.size() / scalar.bytes);
  if (parse_count(words[2]) != values.size()) refuse();
  if (std::is_integral_v<T> && !scalar.is_integer()) refuse();
  scalar.to_native_order(bytes);
  scalar.convert(bytes.data(), std::span(values));
  return values;
}

template std::vector<double> Attributes::array(const std::string&) const;
template std::vector<uint64_t> Attributes::array(const std::string&) const;

std::optional<double> Attributes::number(const std::string& name) const {
  if (!contains(name)) return std::nullopt;
  const std::vector<double> values = array<double>(name);
  if (values.size() != 1) throw FileError(fmt::format("{}: {} must be one number", place_, name));
  return values[0];
}

}  // namespace weft::bigfile
