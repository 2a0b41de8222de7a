#include "libgadget/physics/fof/profiles.h"

#include <deque>

#include "libgadget/domain/ghosts.h"
#include "libgadget/particles/buckets.h"
#include "libgadget/physics/fof/cell_list.h"

namespace weft::fof {
namespace {

struct Shells {
  Buffer<uint64_t> keys;
  Buffer<uint32_t> mass_bits;

  ShellView view() { return {keys.view(), mass_bits.view().as<float>()}; }
};

class Profiles {
 public:
  Profiles(Device& device, Shells shells, size_t count)
      : shells_(std::move(shells)), segments_(device, sort_shells(device, shells_, count)) {
    std::vector<double> masses = segments_.of_each_chunk(SumShellMasses{shells_.view()});
    double inside = 0;
    for (const Chunk& chunk : segments_.chunks()) {
      if (segments_.is_first(chunk)) inside = 0;
      inside += std::exchange(masses[chunk.index], inside);
    }
    mass_before_ = Buffer<double>(device, masses);
  }

  // With a kernel whose `profile` is yet to be set.
  template <class Kernel>
  std::vector<typename Kernel::Value> fold(Kernel kernel) {
    kernel.profile = {shells_.view(), segments_.heads(), mass_before_.view()};
    return segments_.fold(kernel);
  }

 private:
  static std::vector<uint32_t> sort_shells(Device& device, Shells& shells, size_t count) {
    sort_pairs(device, shells.keys, shells.mass_bits, 0, 32 + std::bit_width(count));
    return device.download(bucket_heads(device, shells.keys.view(), 32, count).view());
  }

  Shells shells_;
  Segments segments_;
  Buffer<double> mass_before_;
};

// Lists all ranks' particles inside spheres, for the ranks that ask.
class SphereSearch {
 public:
  SphereSearch(Context& context, const Domain& domain, const ParticleView& particles,
               double block_side)
      : context_(&context),
        domain_(&domain),
        mass_(particles.mass),
        cells_(context.device,
               {rows_of_types(context.device, particles, ~0U).view(), particles.position, {}},
               block_side) {}

  Shells gather_shells(const std::vector<Sphere>& own) const {
    Device& device = context_->device;
    const std::vector<Sphere> spheres = with_others_nearby(own);
    std::vector<uint32_t> first_rows{0};
    std::vector<uint32_t> end_rows_of_ranks(context_->comm.size());
    for (const Sphere& sphere : spheres) {
      first_rows.push_back(
          narrow<uint32_t>(first_rows.back() + sphere.ball.row_count(cells_.view().blocks)));
      end_rows_of_ranks[sphere.rank] = first_rows.back();
    }
    const Segments rows(device, first_rows);
    const Buffer<Sphere> on_device(device, spheres);
    Buffer<uint32_t> places(device, rows.element_count() + 1);
    device.zero(places.view());
    ListSphereShells list{cells_.view(), mass_, on_device.view(), rows.heads(), places.view(), {}};
    rows.for_each(list);
    device.exclusive_sum(places.view());

    const size_t count = device.read(places.view(), rows.element_count());
    Shells shells{{device, count}, {device, count}};
    list.shells = shells.view();
    if (count > 0) rows.for_each(list);
    if (context_->comm.size() == 1) return shells;

    const Buffer<uint32_t> end_rows(device, end_rows_of_ranks);
    Counts counts;
    uint64_t listed = 0;
    for (const uint32_t end :
         device.download(gather(device, places.view(), end_rows.view()).view())) {
      counts.push_back(end == 0 ? 0 : end - listed);
      listed += counts.back();
    }
    const Route back(*context_, counts);
    return {back.send(shells.keys), back.send(shells.mass_bits)};
  }

 private:
  // In the order of the ranks that ask.
  std::vector<Sphere> with_others_nearby(std::vector<Sphere> spheres) const {
    Device& device = context_->device;
    std::vector<Position> centres;
    double reach = 1;
    for (const Sphere& sphere : spheres) {
      centres.push_back(sphere.ball.centre);
      reach = std::max<double>(reach, sphere.ball.radius);
    }
    Buffer<Position> position(device, centres);
    ParticleView as_particles;
    as_particles.position = position.view();
    as_particles.active = IndexList::run(0, centres.size());
    const Ghosts ghosts(*context_, *domain_, as_particles, reach);
    const Buffer<Sphere> own(device, spheres);
    Buffer<Sphere> others(device, ghosts.size());
    ghosts.import(RecordLayout::of(own.view()), RecordLayout::of(others.view()));

    const std::vector<Sphere> arrived = device.download(others.view());
    const auto higher = std::ranges::lower_bound(
        arrived, static_cast<uint32_t>(context_->comm.rank()), {}, &Sphere::rank);
    spheres.insert(spheres.begin(), arrived.begin(), higher);
    spheres.insert(spheres.end(), higher, arrived.end());
    return spheres;
  }

  Context* context_;
  const Domain* domain_;
  View<const float> mass_;
  CellList cells_;
};

// The groups whose spheres are yet to be found, with the radius to try.
class Searches {
 public:
  struct Search {
    size_t group;
    double radius;
  };

  explicit Searches(double particles_per_radius_cubed) : density_(particles_per_radius_cubed) {}

  bool empty() const { return waiting_.empty(); }
  void add(size_t group, double radius) { waiting_.push_back({group, std::min(radius, kWidest)}); }
  void widen(const Search& search) {
    constexpr double kGrowth = 1.5;
    if (search.radius < kWidest) add(search.group, kGrowth * search.radius);
  }

  // As many as should hold about this number of particles.
  std::vector<Search> take(double particles) {
    std::vector<Search> batch;
    for (; !empty() && particles > 0; waiting_.pop_front()) {
      particles -= density_ * std::pow(batch.emplace_back(waiting_.front()).radius, 3);
    }
    return batch;
  }

 private:
  static constexpr double kWidest = kQuantaPerBox / 2;

  double density_;
  std::deque<Search> waiting_;
};

}  // namespace

std::vector<FindCircularPeak::Value> find_circular_peaks(Device& device, const Members& members,
                                                         const std::vector<Position>& centres) {
  const size_t count = members.groups().element_count();
  Shells shells{{device, count}, {device, count}};
  const Buffer<Position> on_device(device, centres);
  members.groups().for_each(ListMemberShells{members.view(), on_device.view(), shells.view()});
  return Profiles(device, std::move(shells), centres.size()).fold(FindCircularPeak{});
}

std::vector<FindCrossings::Value> find_sphere_masses(Context& context, const Domain& domain,
                                                     const ParticleView& particles,
                                                     const Thresholds& thresholds,
                                                     const std::vector<Position>& centres,
                                                     const std::vector<double>& guessed_masses) {
  constexpr double kBlockInSpacings = 2;
  constexpr double kLeastRadiusInSpacings = 0.1;
  constexpr double kFirstMargin = 1.2;
  Device& device = context.device;
  const Communicator& comm = context.comm;
  std::vector<FindCrossings::Value> found(centres.size());
  if (comm.max<uint64_t>(centres.size()) == 0) return found;

  const auto count = static_cast<double>(comm.sum<uint64_t>(particles.tag.size()));
  const double spacing = kQuantaPerBox / std::cbrt(count);
  const SphereSearch search(context, domain, particles, kBlockInSpacings * spacing);
  // A sphere is some 120 times as dense as the box when it first seems wide enough.
  Searches searches(500 * count / std::pow(kQuantaPerBox, 3));
  for (size_t group = 0; group < centres.size(); ++group) {
    const double radius = std::cbrt(guessed_masses[group] / std::ranges::min(thresholds));
    searches.add(group, std::max(kFirstMargin * radius, kLeastRadiusInSpacings * spacing));
  }
  // A shell takes 24 bytes while it is sorted.
  const double shells_per_batch = std::max(count / comm.size() / 4, 1e5);

  while (comm.max<uint64_t>(searches.empty() ? 0 : 1) > 0) {
    const auto batch = searches.take(shells_per_batch);
    std::vector<Sphere> spheres(batch.size());
    for (uint32_t i = 0; i < batch.size(); ++i) {
      spheres[i] = {{centres[batch[i].group], static_cast<uint32_t>(batch[i].radius)},
                    static_cast<uint32_t>(comm.rank()),
                    i};
    }
    const Buffer<Sphere> on_device(device, spheres);
    FindCrossings find{{}, on_device.view(), {}};
    std::ranges::copy(thresholds, find.thresholds);
    const auto crossings = Profiles(device, search.gather_shells(spheres), batch.size()).fold(find);
    for (size_t i = 0; i < batch.size(); ++i) {
      found[batch[i].group] = crossings[i];
      if (std::ranges::min(crossings[i].masses) == FindCrossings::kFurtherOut)
        searches.widen(batch[i]);
    }
  }
  return found;
}

}  // namespace weft::fof
