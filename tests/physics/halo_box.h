#pragma once

#include <map>
#include <numeric>

#include "libgadget/physics/fof/finder.h"
#include "tests/particles/bodies.h"

namespace weft {

// Bodies that every rank gives alike, with IDs that count from 0 through all types. The linking
// length is in boxes. Calls are collective, and rank 0 gets a catalogue that is not split.
class HaloBox {
 public:
  static constexpr double kBox = 20000;
  static constexpr double kScaleFactor = 0.5;
  static constexpr Cosmology kCosmology{
      .omega_matter = 0.3, .omega_lambda = 0.7, .hubble_param = 0.7, .radiation_on = false};

  HaloBox(Context& context, double linking_length, uint32_t least_members)
      : settings{linking_length * kQuantaPerBox, 0b10, 0b110001, least_members, true},
        context_(&context),
        particles_(context.device),
        potential_(particles_.base().add_column<float>("potential")),
        group_(particles_.base().add_column<uint32_t>("group")),
        domain_(context) {}

  void add(std::vector<Body> more, ParticleType type = ParticleType::dark_matter) {
    for (Body& body : more) {
      body.id = bodies.size();
      bodies.push_back(body);
      types.push_back(type);
    }
    add_bodies(particles_, own_share(context_->comm, more), type);
  }

  // Of each ID. Without one, groups are centred by their members.
  std::function<float(uint64_t)> potential;
  // Stay in the array, as removed particles do until the next sort.
  std::function<bool(uint64_t)> is_removed;

  // Particles take their places from `bodies`, and remember their groups from the last call.
  fof::Findings find(fof::Splitting splitting = {}) {
    set_column(particles_.view().position,
               [&](uint64_t id, Position& at) { at = bodies[id].position; });
    move_into_domains(domain_, particles_);
    Table& base = particles_.base();
    if (potential)
      set_column(base[potential_], [&](uint64_t id, float& value) { value = potential(id); });
    if (is_removed)
      set_column(particles_.view().tag,
                 [&](uint64_t id, Tag& tag) { tag.removed = is_removed(id); });
    const Universe universe{kBox, {}, {kCosmology, {}}, bodies.size(), 0};
    auto findings = fof::find_groups({*context_,
                                      universe,
                                      kScaleFactor,
                                      domain_,
                                      {particles_.view(), base[potential_], base[group_]},
                                      potential != nullptr},
                                     settings, last_ends_, splitting);
    context_->device.copy(base[group_], findings.membership.groups.view());
    last_ends_ = findings.catalogue.share.ends;
    return findings;
  }

  // The IDs of each group, as the catalogue should list them.
  std::vector<std::vector<uint64_t>> brute_force() const {
    const double length = settings.linking_length / kQuantaPerBox;
    const std::vector<uint64_t> primaries = ids_of(settings.primary_types);
    std::map<uint64_t, uint64_t> seed_of;
    for (const uint64_t seed : primaries) {
      std::vector<uint64_t> frontier;
      if (seed_of.emplace(seed, seed).second) frontier.push_back(seed);
      while (!frontier.empty()) {
        const uint64_t id = frontier.back();
        frontier.pop_back();
        for (const uint64_t other : primaries) {
          if (distance(id, other) <= length && seed_of.emplace(other, seed).second)
            frontier.push_back(other);
        }
      }
    }
    for (const uint64_t id : ids_of(settings.secondary_types)) {
      const uint64_t nearest =
          std::ranges::min(primaries, {}, [&](uint64_t other) { return distance(id, other); });
      if (distance(id, nearest) <= 4 * length) seed_of[id] = seed_of[nearest];
    }
    std::vector<std::vector<uint64_t>> groups(bodies.size());
    for (const auto& [id, seed] : seed_of) groups[seed].push_back(id);
    std::erase_if(groups, [&](const auto& ids) { return ids.size() < settings.least_members; });
    std::ranges::sort(groups, {},
                      [](const auto& ids) { return std::pair(-std::ssize(ids), ids[0]); });
    for (auto& ids : groups)
      std::ranges::stable_sort(ids, {}, [&](uint64_t id) { return types[id]; });
    return groups;
  }

  fof::Settings settings;
  std::vector<Body> bodies;
  std::vector<ParticleType> types;

 private:
  double distance(uint64_t a, uint64_t b) const {
    return norm(offset_between(bodies[a].position, bodies[b].position));
  }

  std::vector<uint64_t> ids_of(uint32_t type_bits) const {
    std::vector<uint64_t> ids;
    for (uint64_t id = 0; id < bodies.size(); ++id) {
      if ((type_bits >> static_cast<int>(types[id]) & 1) != 0 && !(is_removed && is_removed(id)))
        ids.push_back(id);
    }
    return ids;
  }

  template <class T, class Set>
  void set_column(View<T> column, Set set) {
    const auto ids = context_->device.download(particles_.view().id);
    auto values = context_->device.download(column);
    for (size_t row = 0; row < ids.size(); ++row) set(ids[row], values[row]);
    upload(context_->device, column, values);
  }

  Context* context_;
  Particles particles_;
  Column<float> potential_;
  Column<uint32_t> group_;
  Domain domain_;
  PieceEnds last_ends_ = {0};
};

inline std::vector<std::vector<uint64_t>> listed_members(const GroupCatalogue& catalogue) {
  std::vector<std::vector<uint64_t>> groups;
  for (const Halo& halo : catalogue.halos) {
    const auto ids = catalogue.member_ids.subspan(halo.first_member, halo.length);
    groups.emplace_back(ids.begin(), ids.end());
  }
  return groups;
}

inline std::vector<Body> line(Vec3d from, Vec3d step, size_t count) {
  std::vector<Body> bodies(count);
  for (size_t i = 0; i < count; ++i)
    bodies[i].position = to_position(from + step * static_cast<double>(i), 1);
  return bodies;
}

}  // namespace weft
