#include "libgadget/io/group_catalogue.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <tuple>

#include "libgadget/io/output_piece.h"
#include "libgadget/io/piece_plan.h"
#include "libgadget/io/snapshot_names.h"

namespace weft {
namespace {

constexpr Dimension kLength{.a = 1, .h = -1, .length = 1};
constexpr Dimension kMass{.h = -1, .mass = 1};
constexpr Dimension kGadgetVelocity{.a = 0.5, .velocity = 1};
constexpr int64_t kNoNextCatalogue = -2;

// One of the values in each item, element by element.
template <class Element, class Item, class Get>
std::vector<Element> column_of(std::span<const Item> items, Get get) {
  using Value = std::remove_cvref_t<std::invoke_result_t<Get, const Item&>>;
  constexpr size_t kWidth = sizeof(Value) / (sizeof(Element));
  std::vector<Element> column(items.size() * kWidth);
  for (size_t row = 0; row < items.size(); ++row) {
    const Value value = std::invoke(get, items[row]);
    std::memcpy(&column[row * kWidth], &value, sizeof(value));
  }
  return column;
}

struct HaloTable {
  h5::Group group;
  std::span<const Halo> halos;
  Units units;

  template <class Element, class Get>
  h5::Dataset add_without_unit(const std::string& name, Get get) const {
    h5::Dataset dataset =
        group.create_dataset(name, h5::native_type<Element>(), halos.size(),
                             sizeof(std::invoke_result_t<Get, const Halo&>) / (sizeof(Element)));
    if (!halos.empty()) dataset.write<Element>(0, column_of<Element>(halos, get));
    return dataset;
  }
  template <class Element, class Get>
  void add(const std::string& name, const Dimension& dimension, Get get) const {
    write_dimension(add_without_unit<Element>(name, get), dimension, units);
  }
};

void write_halos(const HaloTable& table) {
  table.add<int64_t>("GroupLen", {}, &Halo::length);
  table.add<int64_t>("GroupLenType", {}, &Halo::lengths);
  table.add<int64_t>("GroupOffsetType", {}, &Halo::offsets);
  table.add<uint64_t>("GroupMinID", {}, &Halo::lowest_id);
  table.add<float>("GroupMass", kMass, &Halo::mass);
  table.add<float>("GroupMassType", kMass, &Halo::masses);
  table.add<double>("GroupPos", kLength, &Halo::position);
  table.add<double>("GroupCM", kLength, &Halo::centre_of_mass);
  table.add<float>("GroupVel", kGadgetVelocity, &Halo::velocity);
  table.add<float>("GroupVelDisp", kGadgetVelocity, &Halo::dispersion);
  table.add<float>("GroupSpin", {.a = 1, .h = -1, .length = 1, .velocity = 1}, &Halo::spin);
  table.add<float>("GroupInertiaTensor", {.a = 2, .h = -3, .length = 2, .mass = 1}, &Halo::inertia);
  for (int kind = 0; kind < kOverdensityCount; ++kind) {
    table.add<float>(fmt::format("Group_M_{}", kOverdensityNames[kind]), kMass,
                     [&](const Halo& halo) { return halo.sphere_masses[kind]; });
    table.add<float>(fmt::format("Group_R_{}", kOverdensityNames[kind]), kLength,
                     [&](const Halo& halo) { return halo.sphere_radii[kind]; });
  }
  table.add<float>("GroupVmax", {.velocity = 1}, &Halo::peak_velocity);
  table.add<float>("GroupVmaxRad", kLength, &Halo::peak_radius);
  table.add<int64_t>("GroupDescendant", {}, [](const Halo& /*halo*/) { return kNoNextCatalogue; });
  table.add<int64_t>("GroupDescendantLen", {}, [](const Halo& /*halo*/) { return int64_t{0}; });
}

void write_galaxies(const HaloTable& table) {
  table.add<float>("GroupStellarMass", kMass, [](const Halo& halo) {
    return halo.masses[static_cast<int>(ParticleType::star)];
  });
  write_suns_per_year(table.add_without_unit<float>("GroupSFR", &Halo::star_formation_rate));
  table.add<float>("GroupGasMetallicity", {}, &Halo::gas_metallicity);
  table.add<float>("GroupStarMetallicity", {}, &Halo::star_metallicity);
  table.add<float>("GroupBHMass", kMass, &Halo::hole_mass);
  table.add<float>("GroupBHMdot", {.length = -1, .mass = 1, .velocity = 1}, &Halo::accretion_rate);
}

uint64_t count_ids(const GroupCatalogue& catalogue, std::span<const Halo> halos) {
  uint64_t count = 0;
  for (const Halo& halo : halos) count += halo.length;
  return catalogue.member_ids.empty() ? 0 : count;
}

void write_counts(const h5::Group& header, const GroupCatalogue& catalogue,
                  std::span<const Halo> halos) {
  // yt and pynbody name the subhalos differently.
  const std::tuple<const char*, uint64_t, uint64_t> counts[] = {
      {"Ngroups", halos.size(), catalogue.share.ends.back()},
      {"Nids", count_ids(catalogue, halos), catalogue.total_ids},
      {"Nsubgroups", 0, 0},
      {"Nsubhalos", 0, 0}};
  for (const auto& [name, here, in_all] : counts) {
    header.set<int64_t>(fmt::format("{}_ThisFile", name), here);
    header.set<int64_t>(fmt::format("{}_Total", name), in_all);
  }
  header.set<int32_t>("NumFiles", catalogue.share.ends.size());
  header.set("LinkingLength", catalogue.linking_length);
  header.set<int32_t>("CentredByMembers", catalogue.centred_by_members);
}

void write_member_ids(const h5::Group& group, const GroupCatalogue& catalogue,
                      std::span<const Halo> halos) {
  constexpr size_t kIdsPerWrite = size_t{1} << 17;
  const h5::Dataset dataset =
      group.create_dataset("ID", h5::native_type<uint64_t>(), count_ids(catalogue, halos), 1);
  if (catalogue.member_ids.empty()) return;
  std::vector<uint64_t> waiting;
  uint64_t written = 0;
  for (const Halo& halo : halos) {
    const auto ids = catalogue.member_ids.subspan(halo.first_member, halo.length);
    waiting.insert(waiting.end(), ids.begin(), ids.end());
    if (waiting.size() < kIdsPerWrite && &halo != &halos.back()) continue;
    dataset.write<uint64_t>(written, waiting);
    written += waiting.size();
    waiting.clear();
  }
}

std::filesystem::path name_for_yt(std::filesystem::path path) {
  return path.replace_extension(".0" + path.extension().string());
}

std::string path_of_piece(const std::string& path, uint64_t piece, uint64_t piece_count) {
  if (piece_count == 1) return path;
  return piece_path(without_extension(path), narrow<int>(piece), narrow<int>(piece_count));
}

// Calls visit(path, its part of the share's items) for each of the share's pieces.
template <class Item, class Visit>
void for_each_piece(const std::string& path, const CatalogueShare& share,
                    const std::vector<Item>& items, Visit visit) {
  for (uint64_t piece = share.pieces.begin; piece < share.pieces.end; ++piece) {
    const RowRange groups = share.groups({piece, piece + 1});
    visit(path_of_piece(path, piece, share.ends.size()),
          std::span(items).subspan(groups.begin - share.groups().begin, groups.size()));
  }
}

void write_file(const std::string& path, const SnapshotHeader& header,
                const GroupCatalogue& catalogue, std::span<const Halo> halos) try {
  PendingFile pending(path);
  h5::File file = h5::File::create(pending.temporary_path());
  // With a snapshot's attribute Code, yt would take the file for a snapshot too.
  write_universe(file.create_group("Header"), header);
  write_counts(file.group("Header"), catalogue, halos);
  write_halos({file.create_group("Group"), halos, header.units});
  if (catalogue.has_galaxies) write_galaxies({file.group("Group"), halos, header.units});
  // pynbody reads this if the snapshot is in pieces.
  file.group("Group").set<int32_t>("NTask", catalogue.share.ends.size());
  file.create_group("Subhalo");
  write_member_ids(file.create_group("IDs"), catalogue, halos);
  file.close();
  pending.sync();
  pending.publish();
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("{}: {}", path, error.what()));
}

void enter_descendants(const std::string& path, double scale_factor, uint64_t total_groups,
                       std::span<const Descendant> descendants) {
  constexpr double kSameTime = 1e-12;
  if (descendants.empty() || !std::filesystem::exists(path)) return;
  h5::File file = h5::File::update(path);
  const auto number = [&](const char* name) { return file.group("Header").number(name); };
  if (std::abs(number("Time").value_or(0) / scale_factor - 1) > kSameTime ||
      number("Ngroups_Total") != static_cast<double>(total_groups) ||
      number("Ngroups_ThisFile") != static_cast<double>(descendants.size())) {
    return;
  }
  const auto overwrite = [&](const char* name, int64_t Descendant::*member) {
    file.group("Group").dataset(name).write<int64_t>(0, column_of<int64_t>(descendants, member));
  };
  overwrite("GroupDescendantLen", &Descendant::shared_members);
  overwrite("GroupDescendant", &Descendant::group);
  file.close();
}

}  // namespace

CatalogueShare::CatalogueShare(PieceEnds piece_ends, const Communicator& comm)
    : ends(std::move(piece_ends)),
      pieces(PiecePlan{ends.size(), static_cast<uint64_t>(comm.size())}.legs_of(comm.rank())) {}

RowRange CatalogueShare::groups(RowRange of_pieces) const {
  const auto before = [&](uint64_t piece) { return piece == 0 ? 0 : ends[piece - 1]; };
  return {before(of_pieces.begin), before(of_pieces.end)};
}

std::vector<std::string> CatalogueShare::paths(const std::string& path) const {
  std::vector<std::string> own;
  for (uint64_t piece = pieces.begin; piece < pieces.end; ++piece) {
    own.push_back(path_of_piece(path, piece, ends.size()));
  }
  return own;
}

std::string catalogue_name(int number) {
  return fmt::format("fof_subhalo_tab_{:03d}.hdf5", number);
}

void write_catalogue(const std::string& path, const SnapshotHeader& header,
                     const GroupCatalogue& catalogue) {
  for_each_piece(path, catalogue.share, catalogue.halos,
                 [&](const std::string& piece, std::span<const Halo> halos) {
                   write_file(piece, header, catalogue, halos);
                 });
  if (catalogue.share.pieces.begin > 0) return;
  if (catalogue.share.ends.size() > 1) {
    // Readers would prefer an older single file to the pieces.
    std::filesystem::remove(path);
    return;
  }
  // The name may be taken, and some file systems have no links.
  std::error_code harmless;
  std::filesystem::create_symlink(std::filesystem::path(path).filename(), name_for_yt(path),
                                  harmless);
}

void remove_catalogue(const std::string& path) {
  if (std::filesystem::is_symlink(name_for_yt(path))) std::filesystem::remove(name_for_yt(path));
  if (std::filesystem::remove(path)) return;
  const uint64_t most = PieceLimits().pieces;
  // An interrupted job leaves gaps.
  for (uint64_t piece = 0, end = most; piece < end; ++piece) {
    if (std::filesystem::remove(path_of_piece(path, piece, most))) end = piece + most;
  }
}

void write_descendants(const std::string& path, double scale_factor, const CatalogueShare& share,
                       const std::vector<Descendant>& descendants) {
  for_each_piece(path, share, descendants,
                 [&](const std::string& piece, std::span<const Descendant> part) {
                   enter_descendants(piece, scale_factor, share.ends.back(), part);
                 });
}

}  // namespace weft
