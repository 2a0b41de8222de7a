#include "libgadget/physics/blackholes/seeding.h"

#include "libgadget/particles/kernels.h"
#include "libgadget/physics/blackholes/seeding_kernels.h"
#include "libgadget/physics/fof/labels.h"
#include "libgadget/physics/fof/members.h"

namespace weft::holes {

Seeding::Seeding(const Setup& setup)
    : groups_(fof::read_settings(setup.params, setup.universe)),
      least_mass_(setup.params.real("MinFoFMassForNewSeed")),
      least_stellar_mass_(setup.params.real("MinMStarForNewSeed")),
      search_ratio_(setup.params.real("TimeBetweenSeedingSearch")) {
  using enum ParticleType;
  // Whatever the catalogue leaves out: a group that cannot see its hole would get one each time.
  groups_.secondary_types |= types_of(gas, star, black_hole).to_ulong() & ~groups_.primary_types;
}

bool Seeding::is_due(Scene& scene, const Step& step) const {
  if (scene.time(step) < next_search_) return false;
  const bool has_stars = scene.particles.slots(ParticleType::star).size() > 0;
  const double own = scene.context.device.reduce(has_stars ? scene.particles.size() : 0,
                                                 WeighType{step.particles, ParticleType::star});
  return scene.context.comm.sum(own) >= least_stellar_mass_;
}

std::optional<Buffer<uint32_t>> Seeding::choose_parents(Scene& scene, const Step& step) {
  if (!is_due(scene, step)) return {};
  next_search_ = scene.time(step) * search_ratio_;
  Context& context = scene.context;
  const ParticleView particles = scene.particles.view();
  Buffer<uint64_t> labels = fof::label_particles(context, step.domain, particles, groups_);
  Buffer<float> depth(context.device, scene.particles.size());
  context.device.for_each(depth.size(), ListDepths{scene.gas->open_view(step), depth.view()});
  const fof::Members members(context, {particles, depth.view(), {}}, std::move(labels),
                             groups_.least_members);

  // Members are told their numbers, which count from 1, or from the chosen one.
  const auto surveys = members.groups().fold(SurveyGroups{members.view()});
  std::vector<fof::Placement> placements(surveys.size());
  uint64_t chosen = 0;
  for (size_t group = 0; group < surveys.size(); ++group) {
    const SurveyGroups::Value& survey = surveys[group];
    std::ranges::fill(placements[group].first_row, 1);
    if (survey.holes > 0 || survey.depth == 0 || survey.mass < least_mass_ ||
        survey.stellar_mass < least_stellar_mass_) {
      continue;
    }
    constexpr auto kGas = static_cast<size_t>(ParticleType::gas);
    placements[group].first_row[kGas] =
        int64_t{members.type_heads()[group * kTypeCount + kGas]} - survey.densest;
    ++chosen;
  }
  if (context.comm.max(chosen) == 0) return {};
  const fof::Membership told = members.tell_particles(placements);
  return fof::select_flagged(context.device, depth.size(),
                             FlagParents{told.snapshot_rows.view(), {}});
}

void Seeding::convert(Scene& scene, const Step& step, IndexList parents) {
  scene.context.device.for_each(parents.size(),
                                ConvertParents{scene.gas->open_view(step), parents});
}

void Seeding::start_seeds(Scene& scene, const Step& step, const Particles::Changes& changes) {
  scene.context.device.for_each(
      changes.born.size(),
      StartSeeds{scene.holes.view(step, true), changes.born, changes.parents.view(),
                 scene.gas->open_view(step).smoothing, scene.model,
                 RandomStream(scene.random_seed, "seed masses", scene.time(step)),
                 static_cast<float>(scene.time(step))});
}

}  // namespace weft::holes
