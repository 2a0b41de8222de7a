#include "libgadget/physics/neutrinos/neutrinos.h"

#include <numbers>
#include <numeric>
#include <optional>

#include "libgadget/mesh/mass_mesh.h"
#include "libgadget/particles/kernels.h"
#include "libgadget/physics/gravity/shared_mesh.h"
#include "libgadget/physics/neutrinos/neutrino_density.h"
#include "libgadget/physics/neutrinos/response.h"
#include "libgadget/physics/neutrinos/settings.h"
#include "libgadget/physics/neutrinos/shells.h"

namespace weft {
namespace {

constexpr const char* kPhase = "neutrinos";
constexpr int kType = static_cast<int>(ParticleType::neutrino);
constexpr double kTwoPi = 2 * std::numbers::pi;

// Densities are comoving, over today's critical one.
class Neutrinos final : public Module, MeshCompanion {
 public:
  Neutrinos(const Setup& setup, const NeutrinoSettings& settings, uint64_t particle_count)
      : context_(&setup.context),
        universe_(&setup.universe),
        particles_(&setup.particles),
        tables_(setup.shared.find<TravellingTables>()),
        fft_(setup.shared.find<SharedMesh>()->fft),
        settings_(settings),
        particle_count_(particle_count),
        box_mpc_(setup.universe.box * setup.universe.units.length_in_mpc()),
        mesh_density_(setup.universe.total_mass / setup.universe.critical_mass()) {
    setup.shared.find<SharedMesh>()->companion = this;
    if (settings.is_hybrid) withheld_ = particles_->base().add_column<float>(kWithheldMassColumn);
    if (!settings.responds) return;
    shells_.emplace(setup.context, fft_->pencils());
    std::vector<double> wave_numbers;
    for (const double n : shells_->wave_numbers()) {
      wave_numbers.push_back(kTwoPi * n / box_mpc_);
      density_.wave_numbers.push_back(kTwoPi * n / universe_->box);
      density_.ratios.push_back(0);
    }
    response_.emplace(*universe_, wave_numbers,
                      tables_ != nullptr ? read_history(*tables_) : History{});
    setup.shared.offer(density_);
  }

  // A snapshot holds the true masses, also of passive particles.
  void add_snapshot_fields(const Step& /*step*/, std::vector<SnapshotField>& /*fields*/) override {
    withhold_masses(false);
  }
  void open_steps(const Step& step) override {
    if (step.is_full()) withhold_masses(!is_active_);
  }

  void write_tables(const Step& step, const std::filesystem::path& folder,
                    int /*number*/) override {
    const Phase phase(context_->device, kPhase);
    const std::string table = neutrino_spectrum(step);
    if (!context_->comm.is_root()) return;
    write_spectrum_file(folder / "powerspectrum-nu", step.scale_factor, table);
  }

 private:
  void before_deposit(const Step& step) override {
    const double a = step.scale_factor;
    if (!is_active_ && (a >= settings_.particle_time || same_time(a, settings_.particle_time))) {
      is_active_ = true;
      if (response_ && settings_.is_hybrid) {
        response_->leave_out_slower_than(settings_.critical_speed_cm_s);
      }
    }
    withhold_masses(!is_active_);
  }

  Buffer<float> respond(const Step& step, View<const Complex> modes) override {
    if (!response_) return {};
    const Phase phase(context_->device, kPhase);
    std::vector<double> amplitudes = shells_->amplitudes(modes);
    for (double& amplitude : amplitudes) amplitude *= mesh_density_ * std::pow(box_mpc_, 1.5);
    const std::vector<double> answers = response_->advance(step.scale_factor, amplitudes);
    if (tables_ != nullptr) write_history(response_->history(), *tables_);

    const Cosmology& cosmology = universe_->background.cosmology();
    const double slow =
        omega_neutrino(cosmology) * slow_neutrino_share(cosmology, settings_.critical_speed_cm_s);
    neutrino_density_ = response_->mean_density(step.scale_factor);
    matter_density_ = mesh_density_ - slow + neutrino_density_;
    // Shells that hold only rounding errors have no history to speak of, and any ratio.
    const double most = neutrino_density_ / (mesh_density_ - slow);
    for (size_t i = 0; i < answers.size(); ++i) {
      density_.ratios[i] =
          amplitudes[i] > 0 ? std::clamp(answers[i] / amplitudes[i], -most, most) : 0;
    }
    return shells_->interpolate(density_.ratios);
  }

  void complete_spectrum(std::vector<SpectrumBin>& spectrum) override {
    particle_spectrum_ = spectrum;
    if (!response_) return;
    for (SpectrumBin& bin : spectrum) {
      bin.power *= std::pow((1 + ratio(bin)) * mesh_density_ / matter_density_, 2);
    }
  }

  double ratio(const SpectrumBin& bin) const {
    return density_.ratio(bin.wave_number * universe_->units.length_in_mpc());
  }

  void withhold_masses(bool withhold) {
    if (!withheld_ || std::exchange(is_withheld_, withhold) == withhold) return;
    const Phase phase(context_->device, kPhase);
    const ParticleView view = particles_->view();
    const View<float> aside = particles_->base()[*withheld_];
    context_->device.for_each(aside.size(), withhold
                                                ? MoveNeutrinoMasses{view.tag, view.mass, aside}
                                                : MoveNeutrinoMasses{view.tag, aside, view.mass});
  }

  // Of the neutrino particles or of all others, in the units of the particles' whole spectrum.
  std::vector<SpectrumBin> part_of_spectrum(const Step& step, bool of_neutrinos, double mass) {
    ParticleView view = particles_->view();
    Buffer<float> chosen(context_->device, particles_->size());
    context_->device.for_each(chosen.size(), ChooseMasses{view, of_neutrinos, chosen.view()});
    view.mass = chosen.view();
    MassMesh mesh(*context_, *fft_, view, step.domain.mesh_shift(step.shift, fft_->slabs().size),
                  mass);
    auto spectrum = measure_spectrum(*context_, fft_->pencils(), mesh.modes(), box_mpc_);
    for (SpectrumBin& bin : spectrum) bin.power *= std::pow(mass / universe_->total_mass, 2);
    return spectrum;
  }

  // With n for the neutrino particles and c for the others, the neutrinos' modes are n + r (n + c).
  // The cross spectrum in their power follows from the spectra of n, c and n + c.
  std::string neutrino_spectrum(const Step& step) {
    const double mass = context_->comm.sum(context_->device.reduce(
        particles_->size(), WeighType{particles_->view(), ParticleType::neutrino}));
    std::vector<SpectrumBin> own;
    std::vector<SpectrumBin> others;
    if (mass > 0) own = part_of_spectrum(step, true, mass);
    if (mass > 0 && response_) others = part_of_spectrum(step, false, universe_->total_mass - mass);
    const double share = mass / universe_->total_mass;
    const double unit = std::pow(response_ ? neutrino_density_ / mesh_density_ : share, 2);
    const double noise =
        mass > 0 ? share * share * std::pow(box_mpc_, 3) / static_cast<double>(particle_count_) : 0;

    std::string table = fmt::format(
        "# Neutrinos at a = {:.9g}, shot noise included\n"
        "# k [h/Mpc]  P [(Mpc/h)^3]  modes  shot noise [(Mpc/h)^3]\n",
        step.scale_factor);
    for (size_t i = 0; i < particle_spectrum_.size(); ++i) {
      const SpectrumBin& all = particle_spectrum_[i];
      const double r = ratio(all);
      double power = r * r * all.power;
      if (!own.empty()) power += own[i].power;
      if (!others.empty()) power += r * (all.power + own[i].power - others[i].power);
      table += fmt::format("{:.7g} {:.7g} {} {:.7g}\n", all.wave_number, power / unit, all.modes,
                           (1 + r) * (1 + r) * noise / unit);
    }
    return table;
  }

  Context* context_;
  const Universe* universe_;
  Particles* particles_;
  TravellingTables* tables_;
  MeshFft* fft_;
  NeutrinoSettings settings_;
  uint64_t particle_count_;
  double box_mpc_;
  double mesh_density_;  // of all particles, passive or not, which the mesh's modes are relative to
  // Both or neither.
  std::optional<Shells> shells_;
  std::optional<LinearResponse> response_;

  std::optional<Column<float>> withheld_;
  std::optional<bool> is_withheld_;  // a checkpoint may have them in either
  bool is_active_ = false;

  // Of the last full step.
  NeutrinoDensity density_;
  double neutrino_density_ = 0;
  double matter_density_ = 0;
  std::vector<SpectrumBin> particle_spectrum_;
};

std::unique_ptr<Module> make_neutrinos(const Setup& setup) {
  const NeutrinoSettings settings(setup.params, setup.universe);
  if (!setup.universe.background.cosmology().has_massive_neutrinos() ||
      setup.shared.find<SharedMesh>() == nullptr) {
    return nullptr;
  }
  const uint64_t count = setup.context.comm.sum(setup.particles.count_types()[kType]);
  if (!settings.responds && count == 0) return nullptr;
  return std::make_unique<Neutrinos>(setup, settings, count);
}

// The spectrum of neutrino particles takes a mesh, of eight cells to a dark matter particle, while
// gravity still holds its forces. The hybrid has a column too.
double neutrino_memory(const Params& params, const TypeCounts& all, int ranks) {
  if (all[kType] == 0) return 0;
  const uint64_t column =
      params.flag("HybridNeutrinosOn") ? std::reduce(all.begin(), all.end()) : 0;
  const uint64_t cells = 8 * all[static_cast<int>(ParticleType::dark_matter)];
  return static_cast<double>(sizeof(float) * (column + cells)) / ranks;
}

}  // namespace

ModuleEntry neutrinos_module() { return {neutrino_parameters(), make_neutrinos, neutrino_memory}; }

}  // namespace weft
