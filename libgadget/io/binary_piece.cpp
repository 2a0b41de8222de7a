#include <fmt/format.h>

#include "libgadget/io/binary_records.h"
#include "libgadget/io/input_piece.h"
#include "libgadget/io/known_datasets.h"
#include "libgadget/params/text_file.h"

namespace weft {
namespace {

constexpr TypeSet kGas = types_of(ParticleType::gas);
constexpr TypeSet kStars = types_of(ParticleType::star);
constexpr TypeSet kBlackHoles = types_of(ParticleType::black_hole);

// A block holds its types one after the other.
struct Block {
  std::string_view tag;
  std::string_view name;
  TypeSet types;
  size_t components = 1;
};

std::vector<Block> known_blocks(const MassTable& table) {
  TypeSet with_own_masses;
  for (int type = 0; type < kTypeCount; ++type) with_own_masses[type] = table[type] == 0;
  return {{"POS", kCoordinates, kAllTypes, 3},
          {"VEL", kVelocities, kAllTypes, 3},
          {"ID", kParticleIds, kAllTypes},
          {"MASS", kMasses, with_own_masses},
          {"U", "InternalEnergy", kGas},
          {"RHO", "Density", kGas},
          {"NE", "ElectronAbundance", kGas},
          {"NH", "NeutralHydrogenAbundance", kGas},
          {"NHP", "NHP", kGas},
          {"NHE", "NHE", kGas},
          {"NHEP", "NHEP", kGas},
          {"NHEQ", "NHEQ", kGas},
          {"HSML", "SmoothingLength", kGas},
          {"SFR", "StarFormationRate", kGas},
          {"ENDT", "RateOfChangeOfEntropy", kGas},
          {"AGE", "StellarFormationTime", kStars},
          {"Z", "Metallicity", kGas | kStars},
          {"BHMA", "BH_Mass", kBlackHoles},
          {"BHMD", "BH_Mdot", kBlackHoles},
          {"POT", "Potential", kAllTypes},
          {"ACCE", "Acceleration", kAllTypes, 3},
          {"TSTP", "TimeStep", kAllTypes}};
}

class BinaryPiece final : public InputPiece {
 public:
  BinaryPiece(std::string path, BinaryFile file)
      : path_(std::move(path)),
        file_(std::move(file)),
        blocks_(known_blocks(file_.header.mass_table)) {
    header_ = file_.header;
    if (!file_.records.empty() && file_.records[0].tag.empty()) tag_by_order();
  }

  std::vector<std::string> dataset_names(int type) const override {
    std::vector<std::string> names;
    for (const Block& block : blocks_) {
      const BinaryRecord* record = record_of(block);
      if (block.types[type] && record != nullptr && width(block, *record) > 0) {
        names.emplace_back(block.name);
      }
    }
    return names;
  }

  std::optional<StoredColumn> find(int type, const std::string& name) const override {
    const Block* block = block_with(&Block::name, name);
    const BinaryRecord* record = block == nullptr ? nullptr : record_of(*block);
    if (record == nullptr || !block->types[type]) return std::nullopt;
    const size_t bytes = width(*block, *record);
    if (bytes == 0) {
      throw FileError(fmt::format("{} has {} bytes, which do not fit the header's {} particles",
                                  place(type, name), record->bytes, rows_before(*block)));
    }
    const auto kind = name == kParticleIds ? Scalar::Kind::unsigned_integer : Scalar::Kind::real;
    const uint64_t rows = header_.counts[type];
    const uint64_t skipped = rows_before(*block, type) * block->components * bytes;
    return StoredColumn{.place = place(type, name),
                        .scalar = {kind, bytes, file_.swapped},
                        .rows = rows,
                        .components = block->components,
                        .extents = {{path_, record->offset + skipped, rows}}};
  }

  std::vector<std::string> unnamed_parts() const override {
    std::vector<std::string> parts;
    for (const BinaryRecord& record : file_.records) {
      const Block* block = block_with(&Block::tag, record.tag);
      if (block != nullptr && width(*block, record) > 0) continue;
      parts.push_back(record.tag.empty() ? fmt::format("the record at byte {}", record.offset)
                                         : "the block " + record.tag);
    }
    return parts;
  }

 private:
  std::string place(int /*type*/, const std::string& name) const override {
    const Block* block = block_with(&Block::name, name);
    return fmt::format("the block {}", block == nullptr ? name : block->tag);
  }

  const Block* block_with(std::string_view Block::*key, std::string_view value) const {
    const auto found = std::ranges::find(blocks_, value, key);
    return found == blocks_.end() ? nullptr : &*found;
  }

  const BinaryRecord* record_of(const Block& block) const {
    const auto found = std::ranges::find(file_.records, block.tag, &BinaryRecord::tag);
    return found == file_.records.end() ? nullptr : &*found;
  }

  uint64_t rows_before(const Block& block, int end_type = kTypeCount) const {
    uint64_t rows = 0;
    for (int type = 0; type < end_type; ++type)
      rows += block.types[type] ? header_.counts[type] : 0;
    return rows;
  }

  // The bytes of one number, or 0 if the record has not the length of this block.
  size_t width(const Block& block, const BinaryRecord& record) const {
    for (const size_t bytes : {4, 8}) {
      const size_t row_bytes = block.components * bytes;
      if (record.bytes % row_bytes == 0 && record.bytes / row_bytes == rows_before(block)) {
        return bytes;
      }
    }
    return 0;
  }

  // In format 1 only the order tells the blocks apart, and what follows U depends on the writer.
  std::string_view gas_tags(size_t gas_records) const {
    if (file_.is_gadget4) return "U";
    if (!file_.has_cooling || gas_records == 3) return "U RHO HSML";
    return gas_records >= 5 ? "U RHO NE NH HSML" : "U RHO";
  }

  void tag_by_order() {
    auto next = file_.records.begin();
    const auto assign = [&](std::string_view tags, auto end) {
      for (const std::string_view tag : split_words(tags, " ")) {
        if (next != end && rows_before(*block_with(&Block::tag, tag)) > 0) (next++)->tag = tag;
      }
    };
    assign("POS VEL ID MASS", file_.records.end());
    const auto gas_end = std::find_if(next, file_.records.end(), [&](const BinaryRecord& record) {
      return width(*block_with(&Block::tag, "U"), record) == 0;
    });
    assign(gas_tags(gas_end - next), gas_end);
  }

  std::string path_;
  BinaryFile file_;
  std::vector<Block> blocks_;
};

}  // namespace

std::unique_ptr<InputPiece> open_binary_piece(const std::string& path) {
  std::optional<BinaryFile> file = scan_binary_file(RawFile(path));
  return file ? std::make_unique<BinaryPiece>(path, *std::move(file)) : nullptr;
}

}  // namespace weft
