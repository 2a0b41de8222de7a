#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "libgadget/comm/communicator.h"
#include "libgadget/io/host_memory.h"
#include "libgadget/io/row_range.h"
#include "libgadget/io/snapshot_header.h"

// The file of docs/halos.md. Nothing here calls MPI or the device, so any thread may write it.
namespace weft {

inline constexpr std::array kOverdensityNames{"Crit200", "Mean200", "Crit500", "TopHat200"};
inline constexpr int kOverdensityCount = kOverdensityNames.size();

// A row of the catalogue, as it is stored.
struct Halo {
  int64_t length;
  std::array<int64_t, kTypeCount> lengths;
  std::array<int64_t, kTypeCount> offsets;
  uint64_t lowest_id;
  uint64_t first_member;  // in GroupCatalogue::member_ids
  Vec3d position;
  Vec3d centre_of_mass;
  float mass;
  std::array<float, kTypeCount> masses;
  Vec3f velocity;
  float dispersion;
  Vec3f spin;
  std::array<Vec3f, 3> inertia;
  std::array<float, kOverdensityCount> sphere_masses;
  std::array<float, kOverdensityCount> sphere_radii;
  float peak_velocity;
  float peak_radius;
  float star_formation_rate;
  float gas_metallicity;
  float star_metallicity;
  float hole_mass;
  float accretion_rate;
};

// The number of groups up to the end of each piece of a catalogue.
using PieceEnds = std::vector<uint64_t>;

// The pieces that one rank writes.
struct CatalogueShare {
  CatalogueShare() = default;
  CatalogueShare(PieceEnds piece_ends, const Communicator& comm);

  RowRange groups(RowRange of_pieces) const;
  RowRange groups() const { return groups(pieces); }
  // Of the catalogue that would have this name as a single file.
  std::vector<std::string> paths(const std::string& path) const;

  PieceEnds ends;
  RowRange pieces;
};

// Halos and IDs are those of the share.
struct GroupCatalogue {
  CatalogueShare share;
  uint64_t total_ids = 0;
  double linking_length = 0;
  bool centred_by_members = false;  // on their own potential, for want of the whole box's
  bool has_galaxies = false;
  std::vector<Halo> halos;
  std::span<const uint64_t> member_ids;  // empty if they are not to be stored
  std::shared_ptr<HostMemory> member_memory;
};

struct Descendant {
  int64_t group = -1;
  int64_t shared_members = 0;
};

// Of the snapshot with this number.
std::string catalogue_name(int number);

// Each file appears whole or not at all, and beside a single one the link that yt needs.
void write_catalogue(const std::string& path, const SnapshotHeader& header,
                     const GroupCatalogue& catalogue);
void remove_catalogue(const std::string& path);

// Enters each group's descendant in an earlier catalogue, in place. Skips a file unless it is
// there, of this time and with this many groups.
void write_descendants(const std::string& path, double scale_factor, const CatalogueShare& share,
                       const std::vector<Descendant>& descendants);

}  // namespace weft
