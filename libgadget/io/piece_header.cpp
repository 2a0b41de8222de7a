#include "libgadget/io/piece_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace weft {
namespace {

template <class Struct, class Value>
struct Named {
  const char* name;
  Value Struct::*member;
};

constexpr Named<Units, double> kUnits[] = {{"UnitLength_in_cm", &Units::length_cm},
                                           {"UnitMass_in_g", &Units::mass_g},
                                           {"UnitVelocity_in_cm_per_s", &Units::velocity_cm_s}};

constexpr Named<StoredCosmology, std::optional<double>> kCosmologyNumbers[] = {
    {"Omega0", &StoredCosmology::omega_matter},
    {"OmegaBaryon", &StoredCosmology::omega_baryon},
    {"OmegaLambda", &StoredCosmology::omega_lambda},
    {"Omega_fld", &StoredCosmology::omega_fluid},
    {"w0_fld", &StoredCosmology::w0},
    {"wa_fld", &StoredCosmology::wa},
    {"Omega_ur", &StoredCosmology::omega_ur},
    {"HubbleParam", &StoredCosmology::hubble_param},
    {"CMBTemperature", &StoredCosmology::cmb_temperature}};

constexpr Named<StoredCosmology, std::optional<bool>> kCosmologyFlags[] = {
    {"RadiationOn", &StoredCosmology::radiation_on},
    {"CLASS_Radiation", &StoredCosmology::class_radiation}};

void write_units(const h5::Group& group, const Units& units) {
  for (const auto& [name, member] : kUnits) group.set(name, units.*member);
}

void write_gadget_cosmology(const h5::Group& group, const StoredCosmology& cosmology) {
  if (cosmology.omega_matter) group.set("Omega0", *cosmology.omega_matter);
  if (cosmology.hubble_param) group.set("HubbleParam", *cosmology.hubble_param);
  group.set("OmegaBaryon", cosmology.omega_baryon.value_or(0));
  // yt takes 0 to mean that the file is not cosmological.
  group.set("OmegaLambda", std::max(1e-30, cosmology.omega_lambda.value_or(0) +
                                               cosmology.omega_fluid.value_or(0)));
}

void write_own_group(const h5::Group& own, const SnapshotHeader& snapshot) {
  own.set("FormatVersion", kFormatVersion);
  own.set("InitialDarkMatterCount", snapshot.initial_dark_matter_count);
  const h5::Group cosmology = own.create_group("Cosmology");
  for (const auto& [name, member] : kCosmologyNumbers) {
    if (const auto value = snapshot.cosmology.*member) cosmology.set(name, *value);
  }
  for (const auto& [name, member] : kCosmologyFlags) {
    if (const auto value = snapshot.cosmology.*member) cosmology.set<int32_t>(name, *value);
  }
  const h5::Group attributes = own.create_group("Attributes");
  for (const auto& [name, value] : snapshot.attributes) attributes.set(name, value);
}

// Finds a number in the first of some groups that has it.
class NumberSearch {
 public:
  NumberSearch(const h5::Group& parent, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (parent.contains(name)) groups_.push_back(parent.group(name));
    }
  }

  std::optional<double> find(const char* name) const {
    for (const h5::Group& group : groups_) {
      if (group.has_attribute(name)) return group.number(name);
    }
    return std::nullopt;
  }
  double positive(const char* name) const {
    const std::optional<double> value = find(name);
    if (!value) throw h5::Error(fmt::format("/Header lacks the attribute {}", name));
    if (*value <= 0) throw h5::Error(fmt::format("{} is {}, but must be positive", name, *value));
    return *value;
  }

 private:
  std::vector<h5::Group> groups_;
};

StoredCosmology read_cosmology(const NumberSearch& numbers) {
  StoredCosmology cosmology;
  for (const auto& [name, member] : kCosmologyNumbers) cosmology.*member = numbers.find(name);
  for (const auto& [name, member] : kCosmologyFlags) {
    if (const auto value = numbers.find(name)) cosmology.*member = *value != 0;
  }
  // Some writers of ICs leave the cosmology at zero.
  if (cosmology.omega_matter == 0) return {};
  if (cosmology.hubble_param == 0) cosmology.hubble_param.reset();
  for (const char* name : {"Omega0", "OmegaBaryon", "OmegaLambda", "HubbleParam"}) {
    if (numbers.find(name).value_or(0) < 0) throw h5::Error(fmt::format("{} is negative", name));
  }
  return cosmology;
}

void read_own_group(const h5::Group& own, SnapshotHeader& snapshot) {
  const double version = own.number("FormatVersion").value_or(0);
  if (version != kFormatVersion) {
    throw h5::Error(fmt::format("has format version {}, but this Weft reads only version {}",
                                version, kFormatVersion));
  }
  snapshot.initial_dark_matter_count =
      static_cast<uint64_t>(std::max(0.0, own.number("InitialDarkMatterCount").value_or(0)));
  snapshot.cosmology = read_cosmology(NumberSearch(own, {"Cosmology"}));
  const h5::Group attributes = own.group("Attributes");
  for (const std::string& name : attributes.attribute_names()) {
    snapshot.attributes[name] = attributes.number(name).value();
  }
}

// GADGET-4 has as many entries as it was compiled for.
template <class T>
std::array<T, kTypeCount> read_by_type(const h5::Group& group, const char* name) {
  std::vector<T> entries = group.array<T>(name);
  entries.resize(std::max<size_t>(entries.size(), kTypeCount));
  if (std::any_of(entries.begin() + kTypeCount, entries.end(),
                  [](T value) { return value != 0; })) {
    throw h5::Error(fmt::format("{} names particle types above {}", name, kTypeCount - 1));
  }
  std::array<T, kTypeCount> values{};
  std::copy_n(entries.begin(), kTypeCount, values.begin());
  return values;
}

TypeCounts read_totals(const h5::Group& group) {
  TypeCounts totals = read_by_type<uint64_t>(group, "NumPart_Total");
  if (!group.has_attribute("NumPart_Total_HighWord")) return totals;
  const TypeCounts high_words = read_by_type<uint64_t>(group, "NumPart_Total_HighWord");
  for (int type = 0; type < kTypeCount; ++type) {
    if (totals[type] >> 32 == 0) totals[type] += high_words[type] << 32;
  }
  return totals;
}

double read_scale_factor(const NumberSearch& numbers) {
  const double time = numbers.positive("Time");
  const double redshift = numbers.find("Redshift").value_or(0);
  // A redshift of 0 may just never have been set.
  if (redshift != 0 && std::abs(time * (1 + redshift) - 1) > 0.01) {
    throw h5::Error(
        fmt::format("Time = {} is not the scale factor of Redshift = {}", time, redshift));
  }
  return time;
}

int read_piece_count(const h5::Group& group) {
  constexpr int kMaxPieces = 1 << 20;
  const double count = group.number("NumFilesPerSnapshot").value_or(1);
  if (count < 0 || count > kMaxPieces) {
    throw h5::Error(fmt::format("NumFilesPerSnapshot is {}", count));
  }
  return std::max(1, static_cast<int>(count));
}

}  // namespace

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
  group.set("Time", snapshot.scale_factor);
  group.set("Redshift", 1 / snapshot.scale_factor - 1);
  group.set("BoxSize", snapshot.box);
  write_gadget_cosmology(group, snapshot.cosmology);
  write_units(group, snapshot.units);
  for (const char* flag : {"Flag_Cooling", "Flag_Sfr", "Flag_Feedback", "Flag_StellarAge",
                           "Flag_Metals", "Flag_Entropy_ICs"}) {
    group.set<int32_t>(flag, 0);
  }
  group.set<int32_t>("Flag_DoublePrecision", 1);

  const h5::Group units = file.create_group("Units");
  write_units(units, snapshot.units);
  units.set("UnitTime_in_s", snapshot.units.time_s());
  // Not in /Parameters, which yt and pynbody would read in place of /Header.
  write_own_group(file.create_group("Weft"), snapshot);
}

PieceHeader read_piece_header(const h5::File& file) {
  const h5::Group group = file.group("Header");
  const NumberSearch numbers(file, {"Header", "Parameters", "Units"});
  PieceHeader header;
  SnapshotHeader& snapshot = header.snapshot;
  snapshot.box = numbers.positive("BoxSize");
  snapshot.scale_factor = read_scale_factor(numbers);
  snapshot.piece_count = read_piece_count(group);
  for (const auto& [name, member] : kUnits) {
    if (numbers.find(name)) snapshot.units.*member = numbers.positive(name);
  }
  header.has_length_unit = numbers.find("UnitLength_in_cm").has_value();
  if (file.contains("Weft")) {
    read_own_group(file.group("Weft"), snapshot);
  } else {
    snapshot.cosmology = read_cosmology(numbers);
  }

  header.counts = read_by_type<uint64_t>(group, "NumPart_ThisFile");
  header.has_totals = group.has_attribute("NumPart_Total");
  if (header.has_totals) snapshot.counts = read_totals(group);
  if (group.has_attribute("MassTable"))
    header.mass_table = read_by_type<double>(group, "MassTable");
  for (const double mass : header.mass_table) {
    if (!(mass >= 0 && mass <= std::numeric_limits<float>::max())) {
      throw h5::Error(fmt::format("MassTable holds the mass {}", mass));
    }
  }
  return header;
}

std::string type_group_name(int type) { return fmt::format("PartType{}", type); }

}  // namespace weft
