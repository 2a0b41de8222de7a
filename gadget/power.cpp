#include "gadget/power.h"

#include <fmt/format.h>

#include <numbers>
#include <optional>

#include "gadget/analysis.h"
#include "gadget/output_files.h"
#include "libgadget/cosmology/background.h"
#include "libgadget/cosmology/parameters.h"
#include "libgadget/io/snapshot_reader.h"
#include "libgadget/io/text_file.h"
#include "libgadget/mesh/census.h"
#include "libgadget/mesh/multipoles.h"
#include "libgadget/params/text_file.h"

namespace weft {
namespace {

constexpr ParamSpec kPower[] = {
    {"Nmesh", ParamType::integer, kAutomatic, "cells",
     "Side of the mesh, even; automatically two cells to a particle spacing.",
     ParamRange::between(8, 16384)},
    {"Species", ParamType::text, "", "",
     "Adds the auto and cross spectra of these: all, or a list of gas, dark_matter, neutrinos, "
     "other, stars and black_holes."},
    {"LineOfSight", ParamType::text, "", "",
     "x, y or z: measures in redshift space, and adds the quadrupole and hexadecapole."},
    {"Interlacing", ParamType::flag, "1", "", "Cancels most aliasing with a second mesh."},
    {"SubtractShotNoise", ParamType::flag, "0", "",
     "Takes Poisson noise from auto spectra. Particles still near their lattice have far less."},
};

std::vector<int> read_species(const Params& params, const SnapshotHeader& header) {
  std::vector<std::string_view> names = split_words(params.text("Species"), ", \t");
  const bool all = std::erase(names, "all") > 0;
  std::vector<int> types;
  for (int type = 0; type < kTypeCount; ++type) {
    if (header.counts[type] > 0 && (std::erase(names, kSpeciesNames[type]) > 0 || all)) {
      types.push_back(type);
    }
  }
  if (!names.empty()) {
    params.refuse("Species", fmt::format("the snapshot has no '{}'; weft info lists its species",
                                         names.front()));
  }
  return types;
}

// Real-space spectra need no cosmology, so a file may lack it.
std::optional<Background> find_background(Params& params, const SnapshotHeader& header) {
  const StoredCosmology& stored = header.cosmology;
  const bool known = stored.omega_matter && stored.omega_lambda && stored.hubble_param;
  if (!known && params.text("LineOfSight").empty()) return {};
  return Background(resolve_cosmology(params, stored), header.units, header.scale_factor);
}

struct Field {
  std::string name;  // empty for all matter
  double noise;
  MassMesh mesh;
};

// The table's text, a column at a time.
class SpectrumTable {
 public:
  SpectrumTable(double box_in_mpc, bool has_multipoles)
      : box_(box_in_mpc), orders_(has_multipoles ? 3 : 1) {}

  double volume() const { return box_ * box_ * box_; }
  void note(const std::string& line) { notes_ += fmt::format("# {}\n", line); }

  // The first also gives the columns k and modes, on either side of its own as in a run's tables.
  void add(const std::string& suffix, const std::vector<Shell>& shells) {
    const bool is_first = rows_.empty();
    rows_.resize(shells.size());
    if (is_first)
      column("k", shells, [&](auto& s) { return 2 * std::numbers::pi / box_ * s.wave_number; });
    for (int order = 0; order < orders_; ++order) {
      column(fmt::format("{}{}", std::array{"P", "P2", "P4"}[order], suffix), shells,
             [&](auto& s) { return s.power[order] * volume(); });
      if (is_first && order == 0) column("modes", shells, [](auto& s) { return s.modes; });
    }
  }

  std::string text() const {
    std::string text = fmt::format("{}#{}\n", notes_, names_);
    for (const std::string& row : rows_) text.append(row).append("\n");
    return text;
  }

 private:
  template <class ValueOf>
  void column(const std::string& name, const std::vector<Shell>& shells, ValueOf value_of) {
    names_.append(" ").append(name);
    for (size_t i = 0; i < shells.size(); ++i) {
      if (!rows_[i].empty()) rows_[i] += ' ';
      rows_[i] += fmt::format("{:.10g}", static_cast<double>(value_of(shells[i])));
    }
  }

  double box_;
  int orders_;
  std::string notes_;
  std::string names_;
  std::vector<std::string> rows_;
};

void add_spectra(Context& context, const Params& params, LoadedSnapshot& snapshot,
                 const std::vector<int>& species, int sight, SpectrumTable& table) {
  MeshFft fft(context, static_cast<int>(params.integer("Nmesh")));
  const bool subtracts = params.flag("SubtractShotNoise");
  const auto transform = [&](const std::string& name, const ParticleView& particles) {
    const Census census = take_census(context, particles);
    if (census.mass <= 0) params.refuse("Species", fmt::format("{} has no mass", name));
    table.note(fmt::format("Shot noise of {} = {:.9g}, {}", name.empty() ? "all matter" : name,
                           census.shot_noise() * table.volume(),
                           subtracts ? "subtracted" : "not subtracted"));
    return Field{name, subtracts ? census.shot_noise() : 0,
                 corrected_modes(context, fft, particles, census.mass, params.flag("Interlacing"))};
  };
  const auto add = [&](const std::string& suffix, Field& first, Field& second) {
    table.add(suffix,
              measure_multipoles(context, fft.pencils(), first.mesh.modes(), second.mesh.modes(),
                                 &first == &second ? first.noise : 0, sight));
  };
  {
    Field matter = transform("", snapshot.all());
    add("", matter, matter);
  }
  std::vector<Field> fields;
  for (const int type : species) {
    Field& field =
        fields.emplace_back(transform(std::string(kSpeciesNames[type]), snapshot.of(type)));
    add(fmt::format("({})", field.name), field, field);
    for (size_t i = 0; i + 1 < fields.size(); ++i) {
      add(fmt::format("({},{})", fields[i].name, field.name), fields[i], field);
    }
  }
}

}  // namespace

std::vector<ParamTable> power_parameters() { return analysis_parameters(kPower); }

void power_command(Context& context, Params& params, const std::string& snapshot,
                   const std::string& out) {
  const bool in_redshift_space = !params.text("LineOfSight").empty();
  const int sight = in_redshift_space ? read_axis(params, "LineOfSight") : 2;
  const SnapshotHeader header = read_header(context, snapshot, params);
  if (!params.given("Nmesh")) params.resolve("Nmesh", mesh_size_for(header));
  if (params.integer("Nmesh") % 2 != 0) params.refuse("Nmesh", "must be even");
  const std::vector<int> species = read_species(params, header);
  const std::optional<Background> background = find_background(params, header);
  prepare_result_file(context, out);

  LoadedSnapshot loaded(context, snapshot, header, {.momenta = in_redshift_space});
  const double a = header.scale_factor;
  SpectrumTable table(header.box * header.units.length_in_mpc(), in_redshift_space);
  table.note(fmt::format("a = {:.9g}", a));
  if (background) table.note(fmt::format("D1 = {:.9g}", background->growth(a)));
  table.note(fmt::format("Nmesh = {}, {}interlaced; k in h/Mpc and P in (Mpc/h)^3",
                         params.integer("Nmesh"), params.flag("Interlacing") ? "" : "not "));
  if (in_redshift_space && background) {
    shift_along_sight(context.device, loaded.all(), sight,
                      1 / (a * a * background->hubble(a) * header.box));
    table.note(fmt::format("Redshift space along {}", params.text("LineOfSight")));
  }
  add_spectra(context, params, loaded, species, sight, table);
  if (context.comm.is_root()) replace_text_file(out, table.text());
  context.log("Wrote {}", out);
}

}  // namespace weft
