#include "libgadget/io/piece_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "libgadget/io/header_names.h"

namespace weft {
namespace {

void write_units(const h5::Group& group, const Units& units) {
  for (const auto& [name, member] : kUnitNames) group.set(name, units.*member);
}

void write_gadget_cosmology(const h5::Group& group, const StoredCosmology& cosmology) {
  if (cosmology.omega_matter) group.set("Omega0", *cosmology.omega_matter);
  if (cosmology.hubble_param) group.set("HubbleParam", *cosmology.hubble_param);
  group.set("OmegaBaryon", cosmology.omega_baryon.value_or(0));
  // yt takes 0 to mean that the file is not cosmological.
  group.set("OmegaLambda", std::max(1e-30, cosmology.omega_lambda.value_or(0) +
                                               cosmology.omega_fluid.value_or(0)));
}

void write_own_group(const h5::Group& own, const PieceHeader& header) {
  const SnapshotHeader& snapshot = header.snapshot;
  own.set("FormatVersion", kFormatVersion);
  own.set("RunIdentifier", header.run_identifier);
  own.set("InitialDarkMatterCount", snapshot.initial_dark_matter_count);
  if (snapshot.copy_kind != CopyKind::none) {
    own.set("CopyKind", static_cast<int32_t>(snapshot.copy_kind));
  }
  const h5::Group cosmology = own.create_group("Cosmology");
  for (const auto& [name, member] : kCosmologyNumbers) {
    if (const auto value = snapshot.cosmology.*member) cosmology.set(name, *value);
  }
  for (const auto& [name, member] : kCosmologyFlags) {
    if (const auto value = snapshot.cosmology.*member) cosmology.set<int32_t>(name, *value);
  }
  const h5::Group attributes = own.create_group("Attributes");
  for (const auto& [name, value] : snapshot.attributes) attributes.set(name, value);
  write_number_tables(own, snapshot.tables);
}

// Finds a number in the first of some groups that has it.
NumberLookup search_in(const h5::Group& parent, std::initializer_list<const char*> names) {
  const auto groups = std::make_shared<std::vector<h5::Group>>();
  for (const char* name : names) {
    if (parent.contains(name)) groups->push_back(parent.group(name));
  }
  return [groups](const std::string& name) -> std::optional<double> {
    for (const h5::Group& group : *groups) {
      if (group.has_attribute(name)) return group.number(name);
    }
    return std::nullopt;
  };
}

// Writers leave what they do not know at 0.
double not_negative(const NumberLookup& find, const char* name) {
  const double value = find(name).value_or(0);
  if (value < 0) throw FileError(fmt::format("{} is negative", name));
  return value;
}

StoredCosmology read_cosmology(const NumberLookup& find) {
  StoredCosmology cosmology;
  for (const auto& [name, member] : kCosmologyNumbers) cosmology.*member = find(name);
  for (const auto& [name, member] : kCosmologyFlags) {
    if (const auto value = find(name)) cosmology.*member = *value != 0;
  }
  // Some writers of ICs leave the cosmology at zero.
  if (cosmology.omega_matter == 0) return {};
  if (cosmology.hubble_param == 0) cosmology.hubble_param.reset();
  for (const char* name : {"Omega0", "OmegaBaryon", "OmegaLambda", "HubbleParam"}) {
    not_negative(find, name);
  }
  return cosmology;
}

void read_own_group(const h5::Group& own, PieceHeader& header) {
  const double version = own.number("FormatVersion").value_or(0);
  if (version != kFormatVersion) {
    throw FileError(fmt::format("has format version {}, but this Weft reads only version {}",
                                version, kFormatVersion));
  }
  if (own.number("RunIdentifier")) header.run_identifier = own.array<uint64_t>("RunIdentifier")[0];
  SnapshotHeader& snapshot = header.snapshot;
  snapshot.initial_dark_matter_count =
      static_cast<uint64_t>(std::max(0.0, own.number("InitialDarkMatterCount").value_or(0)));
  snapshot.cosmology = read_cosmology(search_in(own, {"Cosmology"}));
  const h5::Group attributes = own.group("Attributes");
  for (const std::string& name : attributes.attribute_names()) {
    snapshot.attributes[name] = attributes.number(name).value();
  }
  snapshot.tables = read_number_tables(own);
}

TypeCounts read_counts(const h5::Group& group, const char* name) {
  std::vector<uint64_t> counts;
  for (const int64_t count : group.array<int64_t>(name)) {
    // Older writers store the low word as a signed one.
    counts.push_back(count < 0 ? static_cast<uint32_t>(count) : count);
  }
  return by_type(counts, name);
}

TypeCounts read_totals(const h5::Group& group) {
  TypeCounts totals = read_counts(group, "NumPart_Total");
  for (const char* name : {"NumPart_Total_HighWord", "NumPart_Total_HW"}) {
    if (!group.has_attribute(name)) continue;
    const TypeCounts high_words = read_counts(group, name);
    for (int type = 0; type < kTypeCount; ++type) {
      if (totals[type] >> 32 == 0) totals[type] += high_words[type] << 32;
    }
  }
  return totals;
}

double read_scale_factor(const NumberLookup& find) {
  const double time = not_negative(find, "Time");
  const double redshift = find("Redshift").value_or(0);
  // A redshift of 0 may just never have been set.
  if (redshift == 0) return time;
  if (time == 0 && redshift > -1) return 1 / (1 + redshift);
  if (std::abs(time * (1 + redshift) - 1) > 0.01) {
    throw FileError(
        fmt::format("Time = {} is not the scale factor of Redshift = {}", time, redshift));
  }
  return time;
}

int read_piece_count(const NumberLookup& find) {
  constexpr int kMaxPieces = 1 << 20;
  const double count = find("NumFilesPerSnapshot").value_or(1);
  if (count < 0 || count > kMaxPieces) {
    throw FileError(fmt::format("NumFilesPerSnapshot is {}", count));
  }
  return std::max(1, static_cast<int>(count));
}

void refuse_other_conventions(const h5::File& file) {
  if (search_in(file, {"Units"})("Unit length in cgs (U_L)")) {
    throw FileError("follows SWIFT's conventions, with no factors of h; Weft reads Gadget's");
  }
  if (search_in(file, {"Parameters"})("ComovingIntegrationOn") == 0 &&
      search_in(file, {"Header"})("ComovingIntegrationOn") != 0) {
    throw FileError(
        "is not cosmological, and may not be periodic. If it is, copy ComovingIntegrationOn = 0 to "
        "/Header");
  }
}

}  // namespace

void write_universe(const h5::Group& group, const SnapshotHeader& snapshot) {
  group.set("Time", snapshot.time());
  group.set("Redshift", 1 / snapshot.scale_factor - 1);
  group.set("BoxSize", snapshot.box);
  if (snapshot.static_time) {
    group.set<int32_t>("ComovingIntegrationOn", 0);
    // As Gadget writes them, and as yt and pynbody expect.
    for (const char* name : {"Omega0", "OmegaLambda"}) group.set(name, 0.0);
    group.set("HubbleParam", 1.0);
  } else {
    write_gadget_cosmology(group, snapshot.cosmology);
  }
  write_units(group, snapshot.units);
}

void write_piece_header(const h5::File& file, const PieceHeader& header) {
  const SnapshotHeader& snapshot = header.snapshot;
  const h5::Group group = file.create_group("Header");
  group.set_text("Code", "Weft");
  group.set_array("NumPart_ThisFile", header.counts);
  // The whole count with a zero high word suits readers that add it and readers that do not.
  group.set_array("NumPart_Total", snapshot.counts);
  group.set_array("NumPart_Total_HighWord", std::array<uint32_t, kTypeCount>{});
  group.set_array("MassTable", header.mass_table);
  group.set<int32_t>("NumFilesPerSnapshot", snapshot.piece_count);
  write_universe(group, snapshot);
  for (const char* flag : {"Flag_Cooling", "Flag_Sfr", "Flag_Feedback", "Flag_StellarAge",
                           "Flag_Metals", "Flag_Entropy_ICs"}) {
    group.set<int32_t>(flag, 0);
  }
  group.set<int32_t>("Flag_DoublePrecision", 1);

  const h5::Group units = file.create_group("Units");
  write_units(units, snapshot.units);
  units.set("UnitTime_in_s", snapshot.units.time_s());
  // Not in /Parameters, which yt and pynbody would read in place of /Header.
  write_own_group(file.create_group("Weft"), header);
}

bool is_copy(const h5::File& file, CopyKind kind) {
  return search_in(file, {"Weft"})("CopyKind") == static_cast<double>(kind);
}

PieceHeader header_from_numbers(const NumberLookup& find) {
  const NumberLookup find_finite = [&](const std::string& name) {
    const std::optional<double> value = find(name);
    if (value && !std::isfinite(*value)) throw FileError(fmt::format("{} is {}", name, *value));
    return value;
  };
  PieceHeader header;
  SnapshotHeader& snapshot = header.snapshot;
  snapshot.box = not_negative(find_finite, "BoxSize");
  snapshot.scale_factor = read_scale_factor(find_finite);
  snapshot.piece_count = read_piece_count(find_finite);
  snapshot.cosmology = read_cosmology(find_finite);
  for (const auto& [name, member] : kUnitNames) {
    if (const double unit = not_negative(find_finite, name); unit > 0) {
      snapshot.units.*member = unit;
      header.stated_units.insert(name);
    }
  }
  return header;
}

PieceHeader read_piece_header(const h5::File& file) {
  const h5::Group group = file.group("Header");
  refuse_other_conventions(file);
  const NumberLookup find = search_in(file, {"Header", "Parameters", "Units"});
  // In /Parameters this is the number that was asked for, not the one that was written.
  PieceHeader header = header_from_numbers([&](const std::string& name) {
    return name == "NumFilesPerSnapshot" ? group.number(name) : find(name);
  });
  if (file.contains("Weft")) read_own_group(file.group("Weft"), header);

  if (group.number("ComovingIntegrationOn") == 0)
    header.snapshot.stop_expansion(group.number("Time").value_or(0));

  header.counts = read_counts(group, "NumPart_ThisFile");
  if (group.has_attribute("NumPart_Total")) {
    header.snapshot.counts = read_totals(group);
  } else {
    header.totals = PieceHeader::Totals::missing;
  }
  if (group.has_attribute("MassTable")) {
    header.mass_table = by_type(group.array<double>("MassTable"), "MassTable");
  }
  if (group.has_attribute("Flag_Entropy_ICs")) {
    // GADGET-2 writes six numbers, of which only the first is the flag.
    const auto flags = group.array<int64_t>("Flag_Entropy_ICs");
    header.holds_entropy = !flags.empty() && flags[0] == 1;
  }
  return header;
}

std::string type_group_name(int type) { return fmt::format("PartType{}", type); }

}  // namespace weft
