#include "libgadget/physics/gravity/short_range.h"

#include <algorithm>

#include "libgadget/device/sort.h"
#include "libgadget/particles/hilbert.h"
#include "libgadget/tree/walk.h"

namespace weft {
namespace {

// Of a node's radius over its distance.
constexpr double kMaxAngle = 0.8;
constexpr double kRoughAngle = 0.5;

// Cells an eighth of the softening across are accepted whole, so no finer ones are needed.
int tree_depth(const GravitySettings& settings) {
  return std::min(std::ilogb(settings.box / settings.softening_support) + 4, kKeyLevels);
}

}  // namespace

ShortRange::ShortRange(Context& context, const GravitySettings& settings, const Step& step)
    : context_(&context),
      settings_(&settings),
      ghosts_(context, step.domain, step.particles,
              settings.reach * kQuantaPerBox / settings.box + step.strayed),
      ghost_tag_(context.device, ghosts_.size()) {
  const ParticleView& particles = step.particles;
  Buffer<Position> ghost_position(context.device, ghosts_.size());
  Buffer<float> ghost_mass(context.device, ghosts_.size());
  ghosts_.import(RecordLayout::of(particles.position, particles.mass, particles.tag),
                 RecordLayout::of(ghost_position.view(), ghost_mass.view(), ghost_tag_.view()));
  points_ = Points(context.device,
                   {particles.active, particles.position, particles.mass, ghost_position.view(),
                    ghost_mass.view(), step.shift},
                   tree_depth(settings), step.is_full() && ghosts_.size() == 0);
  acceleration_ = Buffer<Vec3f>(context.device, points_.size());
}

template <bool kWithPotential>
ScreenedGravity<kWithPotential> ShortRange::interaction(const Step& step,
                                                        View<const float> force_size) const {
  const double reach = settings_->reach;
  const double support = settings_->softening_support / reach;
  const double force_unit = settings_->gravity / (reach * reach);
  const double angle = force_size.empty() ? kRoughAngle : kMaxAngle;
  return {.reaches_per_box = static_cast<float>(settings_->box / reach),
          .near_squared = static_cast<float>(support * support),
          .spline = {static_cast<float>(1 / support)},
          .max_angle_squared = static_cast<float>(angle * angle),
          .tolerance_per_force = static_cast<float>(settings_->force_tolerance / force_unit),
          .force_size = force_size,
          .force_unit = static_cast<float>(force_unit),
          .potential_unit = static_cast<float>(settings_->gravity / reach),
          .acceleration = {},
          .momentum = step.particles.momentum,
          .potential = {},
          .work = step.work};
}

void ShortRange::sum_all(const Step& step, View<const float> force_size, View<float> potential) {
  const auto sum = [&](auto gravity) {
    gravity.acceleration = acceleration_.view();
    gravity.potential = potential;
    sum_interactions(points_, gravity);
  };
  potential.empty() ? sum(interaction<false>(step, force_size))
                    : sum(interaction<true>(step, force_size));
}

void ShortRange::import_levels(const Step& step) {
  ghosts_.import(RecordLayout::of(step.particles.tag), RecordLayout::of(ghost_tag_.view()));
}

void ShortRange::kick_deeper_bins(const Step& step, View<const float> force_size,
                                  const std::vector<double>& factors) {
  Device& device = context_->device;
  const Phase phase(device, "sort");
  Points subset;
  const Points* points = &points_;
  for (size_t i = 1; i < step.bins.size() && step.bins[i].members.size() > 0; ++i) {
    const TimeBin& bin = step.bins[i];
    Buffer<uint8_t> levels(device, points->size());
    device.for_each(levels.size(), ListPointLevels{points->view(), step.particles.tag,
                                                   ghost_tag_.view(), levels.view()});
    const auto count = ghosts_.size() == 0 ? std::optional(bin.members.size()) : std::nullopt;
    subset = points->subset(select_at_least(device, levels.view(), bin.level, count).view());
    points = &subset;
    auto gravity = interaction<false>(step, force_size);
    gravity.force_unit *= static_cast<float>(factors[i]);
    sum_interactions(subset, gravity);
  }
}

}  // namespace weft
