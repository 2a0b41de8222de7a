#include <fstream>
#include <random>

#include "libgadget/core/error.h"
#include "libgadget/io/column_loader.h"
#include "libgadget/io/conversions.h"
#include "libgadget/io/input_piece.h"
#include "tests/support.h"

// The parsers of the binary formats and of bigfile, on files with a few bytes changed.
namespace weft {
namespace {

namespace fs = std::filesystem;

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string framed(const std::string& data) {
  const std::string length = bytes_of<uint32_t>({static_cast<uint32_t>(data.size())});
  return length + data + length;
}

// One gas particle, and one of dark matter.
std::string binary_file(bool is_tagged) {
  const std::string counts = bytes_of<uint32_t>({1, 1, 0, 0, 0, 0});
  std::string header = counts + bytes_of<double>({0, 2, 0, 0, 0, 0, 0.5, 1, 0}) + counts;
  header.resize(256);
  const std::string vectors = bytes_of<float>({1, 2, 3, 4, 5, 6});
  const std::pair<std::string, std::string> blocks[] = {{"HEAD", header},
                                                        {"POS ", vectors},
                                                        {"VEL ", vectors},
                                                        {"ID  ", bytes_of<uint32_t>({1, 2})},
                                                        {"MASS", bytes_of<float>({1})},
                                                        {"U   ", bytes_of<float>({9})}};
  std::string file;
  for (const auto& [tag, data] : blocks) {
    if (is_tagged)
      file += framed(tag + bytes_of<uint32_t>({static_cast<uint32_t>(data.size() + 8)}));
    file += framed(data);
  }
  return file;
}

void save(const fs::path& path, const std::string& content) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
}

bool is_read(Device& device, const fs::path& path) {
  try {
    const auto piece = open_piece(path);
    piece->check_datasets();
    piece->unnamed_parts();
    for (int type = 0; type < kTypeCount; ++type) {
      if (piece->header().counts[type] == 0) continue;
      for (const std::string& name : piece->dataset_names(type)) {
        const StoredColumn column = piece->column(type, name, piece->find(type, name)->components);
        ColumnLoader(device).load(column, {0, column.rows},
                                  plain_conversion<double>(column.components), [](auto) {});
      }
    }
    return true;
  } catch (const FileError&) {
    return false;
  } catch (const InputError&) {
    return false;
  }
}

// Any other exception, or a crash, fails the test.
void check_mutations(Device& device, const fs::path& snapshot, const fs::path& file,
                     const std::string& original) {
  constexpr int kTrials = 1000;
  std::mt19937 random(Communicator().rank() + 1);
  int refused = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::string content = original;
    for (int change = 0; change <= trial % 3; ++change) {
      const char borrowed = original[random() % original.size()];
      content[random() % content.size()] = trial % 2 == 0 ? borrowed : static_cast<char>(random());
    }
    if (trial % 8 == 0) content.resize(random() % content.size());
    save(file, content);
    refused += is_read(device, snapshot) ? 0 : 1;
  }
  BOOST_TEST(refused > kTrials / 8);
  save(file, original);
  BOOST_TEST(is_read(device, snapshot));
}

BOOST_AUTO_TEST_SUITE(mutated_files)

WEFT_DEVICE_TEST(binary_files_are_read_or_refused) {
  const ScratchFolder folder;
  const fs::path path = folder.path() / std::to_string(context.comm.rank());
  for (const bool is_tagged : {false, true}) {
    check_mutations(context.device, path, path, binary_file(is_tagged));
  }
}

WEFT_DEVICE_TEST(bigfiles_are_read_or_refused) {
  const ScratchFolder folder;
  const fs::path root = folder.path() / std::to_string(context.comm.rank());
  const auto block_header = [](const std::string& dtype, int columns) {
    return fmt::format("DTYPE: {}\nNMEMB: {}\nNFILE: 1\n000000: 1 : 0 : 0\n", dtype, columns);
  };
  for (const auto& [name, columns] :
       {std::pair{"Position", 3}, {"Velocity", 3}, {"ID", 1}, {"Mass", 1}, {"Extra", 2}}) {
    save(root / "0" / name / "header", block_header("<u4", columns));
    save(root / "0" / name / "000000", std::string(12, '\0'));
  }
  check_mutations(context.device, root, root / "Header/attr-v2",
                  "TotNumPart <u4 2 0100000000000000 #HUMANE [ 1 0 ]\n"
                  "Time <f4 1 0000803F #HUMANE [ 1 ]\nSeed <i2 1 0700 #HUMANE [ 7 ]\n");
  check_mutations(context.device, root, root / "0/Extra/header", block_header("<f4", 2));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
