#include "libgadget/physics/fof/fof.h"

#include <optional>

#include "libgadget/physics/fof/finder.h"

namespace weft::fof {
namespace {

class GroupFinder final : public Module {
 public:
  explicit GroupFinder(const Setup& setup)
      : context_(&setup.context),
        universe_(&setup.universe),
        particles_(&setup.particles),
        settings_(read_settings(setup.params, setup.universe)),
        group_(setup.particles.base().add_column<uint32_t>("group")) {}

  void compute_forces(const Step& step) override {
    if (step.output == Output::snapshot) lacks_groups_ = true;
  }

  // The catalogue waits for the potential, and for the writer's thread to be free to use HDF5.
  void write_tables(const Step& /*step*/, const std::filesystem::path& folder,
                    int number) override {
    due_ = {folder / catalogue_name(number), folder / catalogue_name(number - 1)};
  }

  void add_snapshot_fields(const Step& step, std::vector<SnapshotField>& fields) override {
    if (!due_) return;
    const auto potential =
        std::ranges::find(fields, "Potential", [](const auto& field) { return field.spec.name; });
    Scene scene = scene_at(step);
    scene.has_potential = potential != fields.end();
    if (scene.has_potential) scene.columns.potential = potential->column.as<const float>();
    scene.galaxies = find_galaxy_columns(fields);
    const Census earlier = last_.value_or(Census{});
    Findings findings = find_and_remember(scene, settings_, earlier.ends);
    snapshot_rows_ = std::move(findings.membership.snapshot_rows);

    fields.push_back(row_order_field(snapshot_rows_.view()));
    const Paths paths = *std::exchange(due_, std::nullopt);
    const auto found = std::make_shared<const Findings>(Findings{
        findings.group_count, {}, std::move(findings.catalogue), std::move(findings.descendants)});
    fields.back().write_companion = [found, paths, time = earlier.scale_factor,
                                     share = CatalogueShare(earlier.ends, context_->comm),
                                     log = context_->log](const SnapshotHeader& header) {
      write_catalogue(paths.catalogue, header, found->catalogue);
      try {
        write_descendants(paths.earlier, time, share, found->descendants);
      } catch (const std::runtime_error& error) {
        // The fate of an earlier output is no reason to lose this one.
        log("{} gets no descendants: {}", paths.earlier, error.what());
      }
    };
  }

  // A run that starts from a snapshot, or passes one that an earlier job wrote, finds its groups
  // again to link them to the next ones. In open_steps, black holes would have jumped.
  void request_levels(const Step& step) override {
    snapshot_rows_ = {};
    if ((last_ && !lacks_groups_) || !step.is_full()) return;
    Settings without_ids = settings_;
    without_ids.lists_members = false;
    find_and_remember(scene_at(step), without_ids, {0});
  }

  void save_state(RestartState& state) const override {
    if (!last_) return;
    auto& numbers = state[kStateName] = {last_->scale_factor};
    numbers.insert(numbers.end(), last_->ends.begin(), last_->ends.end());
  }
  void restore_state(const RestartState& state) override {
    if (const auto saved = state.find(kStateName); saved != state.end()) {
      last_ = {saved->second.at(0), PieceEnds(saved->second.begin() + 1, saved->second.end())};
    }
  }

 private:
  static constexpr const char* kStateName = "last_groups";

  struct Paths {
    std::string catalogue;
    std::string earlier;
  };
  struct Census {
    double scale_factor = 0;
    PieceEnds ends = {0};
  };

  Scene scene_at(const Step& step) const {
    return {*context_,
            *universe_,
            step.scale_factor,
            step.domain,
            {particles_->view(), {}, particles_->base()[group_]},
            false};
  }

  Findings find_and_remember(const Scene& scene, const Settings& settings,
                             const PieceEnds& earlier) {
    Findings findings =
        find_groups(scene, settings, earlier,
                    Splitting::within(PieceLimits(), context_->comm, particles_->size()));
    context_->device.copy(particles_->base()[group_], findings.membership.groups.view());
    last_ = {scene.scale_factor, findings.catalogue.share.ends};
    lacks_groups_ = false;
    return findings;
  }

  Context* context_;
  const Universe* universe_;
  Particles* particles_;
  Settings settings_;
  Column<uint32_t> group_;
  std::optional<Census> last_;  // of the groups that the column names
  bool lacks_groups_ = false;   // of this output
  std::optional<Paths> due_;
  Buffer<uint64_t> snapshot_rows_;  // until the snapshot has been copied
};

}  // namespace
}  // namespace weft::fof

weft::ModuleEntry weft::fof_module() {
  return {fof_parameters(), [](const Setup& setup) -> std::unique_ptr<Module> {
            if (setup.params.flag("SnapshotWithFOF")) {
              if (!setup.universe.expands)
                setup.params.refuse("SnapshotWithFOF", "needs a run that expands");
              return std::make_unique<fof::GroupFinder>(setup);
            }
            // Black holes are seeded in groups.
            if (setup.params.flag("BlackHoleOn")) return nullptr;
            for (const ParamSpec& spec : fof_parameters()) {
              if (spec.name.starts_with("FOF")) setup.params.mark_without_effect(spec.name);
            }
            return nullptr;
          }};
}
