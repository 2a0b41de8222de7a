#pragma once

#include "libgadget/particles/particle_view.h"
#include "libgadget/physics/fof/label_kernels.h"

namespace weft::fof {

// All that the catalogue needs of a particle.
struct Member {
  Position position;
  Vec3f momentum;
  float mass;
  float potential;
  uint64_t id;
  uint32_t type;
  uint32_t earlier_group;
};

struct MemberColumns {
  ParticleView particles;
  View<const float> potential;         // may be empty
  View<const uint32_t> earlier_group;  // 1 + the number in the last catalogue, or 0; may be empty
};

// An item is a particle's row, or else a guest's number counted on from the last row. Guests are
// other ranks' particles whose label belongs to this one.
struct Candidates {
  MemberColumns own;
  View<const Member> guests;

  WEFT_HD size_t row_count() const { return own.particles.tag.size(); }
  WEFT_HD size_t size() const { return row_count() + guests.size(); }
  WEFT_HD Member operator[](size_t item) const {
    if (item >= row_count()) return guests[item - row_count()];
    return {own.particles.position[item],
            own.particles.momentum[item],
            own.particles.mass[item],
            own.potential.empty() ? 0 : own.potential[item],
            own.particles.id[item],
            static_cast<uint32_t>(own.particles.tag[item].type),
            own.earlier_group.empty() ? 0 : own.earlier_group[item]};
  }
};

// The members of this rank's groups: by group, then by type, then by ID.
struct MemberView {
  Candidates candidates;
  View<const uint32_t> items;

  WEFT_HD Member operator[](size_t place) const { return candidates[items[place]]; }
};

struct FlagForeignLabels {
  View<const uint64_t> labels;
  uint32_t rank;
  View<uint8_t> flags;

  WEFT_HD void operator()(size_t row) const {
    flags[row] = labels[row] != kNoLabel && labels[row] >> 32 != rank ? 1 : 0;
  }
};

struct PackGuests {
  MemberView leaving;
  View<Member> guests;

  WEFT_HD void operator()(size_t i) const { guests[i] = leaving[i]; }
};

// The lower halves of the candidates' labels, if the upper half is this rank.
struct OwnLabels {
  static constexpr uint32_t kNone = ~0U;

  View<const uint64_t> of_rows;
  View<const uint64_t> of_guests;
  uint32_t rank;

  WEFT_HD uint32_t operator[](size_t item) const {
    const uint64_t label = item < of_rows.size() ? of_rows[item] : of_guests[item - of_rows.size()];
    return label >> 32 == rank ? static_cast<uint32_t>(label) : kNone;
  }
};

struct CountByLabel {
  OwnLabels labels;
  View<uint32_t> counts;

  WEFT_HD void operator()(size_t item) const {
    if (labels[item] != OwnLabels::kNone) atomic_add(counts[labels[item]], 1U);
  }
};

struct KeepLargeCounts {
  uint32_t least;
  View<uint32_t> counts;

  WEFT_HD void operator()(size_t label) const { counts[label] = counts[label] >= least ? 1 : 0; }
};

struct FlagMembers {
  OwnLabels labels;
  View<const uint32_t> groups_before;  // each label
  View<uint8_t> flags;

  WEFT_HD void operator()(size_t item) const {
    const uint32_t label = labels[item];
    flags[item] = label == OwnLabels::kNone ? 0 : groups_before[label + 1] - groups_before[label];
  }
};

// Returns the bits that any ID has set, so that the sort can skip the rest.
struct KeyById {
  using Value = uint64_t;

  MemberView members;
  View<uint64_t> keys;

  WEFT_HD Value operator()(size_t place) const { return keys[place] = members[place].id; }
  static WEFT_HD Value combine(Value a, Value b) { return a | b; }
};

struct KeyByGroupAndType {
  MemberView members;
  OwnLabels labels;
  View<const uint32_t> groups_before;
  View<uint64_t> keys;

  WEFT_HD void operator()(size_t place) const {
    const uint64_t group = groups_before[labels[members.items[place]]];
    keys[place] = group * kTypeCount + members[place].type;
  }
};

// A group's place in the catalogue, and its members' in the snapshot.
struct Placement {
  uint32_t number;
  int64_t first_row[kTypeCount];
};

struct PlaceMembers {
  MemberView members;
  View<const uint32_t> type_heads;
  View<const Placement> placements;
  View<uint64_t> snapshot_rows;  // of each item
  View<uint32_t> groups;

  WEFT_HD void operator()(uint32_t group, uint32_t place) const {
    const uint32_t type = members[place].type;
    const uint32_t item = members.items[place];
    snapshot_rows[item] =
        placements[group].first_row[type] + (place - type_heads[size_t{group} * kTypeCount + type]);
    groups[item] = placements[group].number + 1;
  }
};

struct KeyByEarlierGroup {
  MemberView members;
  View<uint64_t> keys;

  WEFT_HD void operator()(uint32_t group, uint32_t place) const {
    keys[place] = uint64_t{members[place].earlier_group} << 32 | group;
  }
};

}  // namespace weft::fof
