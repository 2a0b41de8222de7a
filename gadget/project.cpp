#include "gadget/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "gadget/analysis.h"
#include "gadget/output_files.h"
#include "libgadget/io/h5.h"
#include "libgadget/io/pending_file.h"
#include "libgadget/io/snapshot_reader.h"
#include "libgadget/mesh/projection.h"

namespace weft {
namespace {

constexpr ParamSpec kProject[] = {
    {"Axis", ParamType::text, "z", "", "x, y or z: the direction of view."},
    {"Center", ParamType::list, "", "the snapshot's lengths",
     "x, y, z of the map's middle, if not that of the box."},
    {"Width", ParamType::real, kAutomatic, "the snapshot's lengths",
     "Side of the map; automatically the box.", kPositive},
    {"Depth", ParamType::real, kAutomatic, "the snapshot's lengths",
     "Thickness of the slab that is projected; automatically the width.", kPositive},
    {"Pixels", ParamType::integer, kAutomatic, "",
     "On a side; automatically 8 to a particle spacing of the whole box, from 256 to 2048.",
     ParamRange::between(2, 16384)},
};
constexpr int kGas = static_cast<int>(ParticleType::gas);

using Image = std::vector<double>;

double read_extent(const Params& params, std::string_view name, double fallback, double box) {
  // A millionth of the box still has some thousands of distinct positions.
  constexpr double kLeast = 1e-6;
  if (!params.given(name)) return fallback;
  const double extent = params.real(name) / box;
  if (extent < kLeast || extent > 1 + kLeast) {
    params.refuse(name, fmt::format("must be from {:g} to the box's {:g}", kLeast * box, box));
  }
  return std::min(extent, 1.0);
}

Frame read_frame(const Params& params, const SnapshotHeader& header) {
  std::vector<double> centre = params.list("Center");
  if (centre.empty()) centre.assign(3, header.box / 2);
  const auto is_inside = [&](double x) { return x >= 0 && x <= header.box; };
  if (centre.size() != 3 || !std::ranges::all_of(centre, is_inside)) {
    params.refuse("Center", fmt::format("must be three numbers from 0 to {:g}", header.box));
  }
  const double width = read_extent(params, "Width", 1, header.box);
  return {.centre = to_position({centre[0], centre[1], centre[2]}, header.box),
          .axis = read_axis(params, "Axis"),
          .width = width,
          .depth = read_extent(params, "Depth", width, header.box),
          .pixels = params.given("Pixels") ? static_cast<int>(params.integer("Pixels"))
                                           : std::clamp(4 * mesh_size_for(header), 256, 2048)};
}

// Densities are in Msun/h per comoving (Mpc/h)^2, and temperatures in K.
std::map<std::string, Image> make_maps(Context& context, const std::string& path,
                                       const SnapshotHeader& header, const Frame& frame) {
  Device& device = context.device;
  LoadedSnapshot snapshot(context, path, header);
  const auto gas_dataset = [&](const std::string& name) -> std::optional<Buffer<float>> {
    if (header.counts[kGas] == 0) return {};
    Buffer<float> values(device, snapshot.of(kGas).mass.size());
    if (!read_dataset(context, path, header, name, ParticleType::gas, values.view())) return {};
    return values;
  };
  Buffer<float> smoothing = estimate_smoothing(context, snapshot.all(), mesh_size_for(header));
  if (const auto stored = gas_dataset("SmoothingLength")) {
    adopt_smoothing(device, stored->view(), header.box, snapshot.of(kGas, smoothing.view()));
  }
  const double pixel = frame.width * header.box * header.units.length_in_mpc() / frame.pixels;
  const auto surface_density = [&](int type, View<const float> weight) {
    Image image = project(context, frame, snapshot.of(type).position,
                          snapshot.of(type, smoothing.view()), weight);
    for (double& value : image) value *= header.units.mass_g / cgs::solar_mass / (pixel * pixel);
    return image;
  };

  std::map<std::string, Image> maps;
  Image& total = maps["Density"] = Image(static_cast<size_t>(frame.pixels) * frame.pixels);
  for (int type = 0; type < kTypeCount; ++type) {
    if (header.counts[type] == 0) continue;
    const Image& own = maps[fmt::format("Density_{}", kSpeciesNames[type])] =
        surface_density(type, snapshot.of(type).mass);
    std::ranges::transform(total, own, total.begin(), std::plus());
  }
  if (const auto energy = gas_dataset("InternalEnergy")) {
    const Buffer<float> electrons = gas_dataset("ElectronAbundance").value_or(Buffer<float>());
    const Buffer<float> weighted =
        weigh_temperatures(device, snapshot.of(kGas).mass, energy->view(), electrons.view(),
                           header.units.velocity_cm_s);
    Image& image = maps["Temperature"] = surface_density(kGas, weighted.view());
    std::ranges::transform(image, maps["Density_gas"], image.begin(),
                           [](double sum, double mass) { return mass > 0 ? sum / mass : 0; });
  }
  return maps;
}

void write_maps(const std::string& path, const SnapshotHeader& header, const Frame& frame,
                const std::map<std::string, Image>& maps) {
  const double box = header.box * header.units.length_in_mpc();
  const Vec3d centre = to_coordinates(frame.centre, box);
  PendingFile pending(path);
  h5::File file = h5::File::create(pending.temporary_path());
  file.set("Time", header.scale_factor);
  file.set("Axis", frame.axis);
  file.set_array("Center", std::array{centre.x, centre.y, centre.z});
  file.set("Width", frame.width * box);
  file.set("Depth", frame.depth * box);
  file.set_text("LengthUnit", "comoving Mpc/h");
  for (const auto& [name, image] : maps) {
    const h5::Dataset dataset =
        file.create_dataset(name, h5::native_type<float>(), frame.pixels, frame.pixels);
    dataset.write(0, std::span<const double>(image));
    dataset.set_text("Unit", name == "Temperature" ? "K" : "(Msun/h) / (comoving Mpc/h)^2");
  }
  file.close();
  pending.sync();
  pending.publish();
}

}  // namespace

std::vector<ParamTable> project_parameters() { return analysis_parameters(kProject); }

void project_command(Context& context, Params& params, const std::string& snapshot,
                     const std::string& out) {
  const SnapshotHeader header = read_header(context, snapshot, params);
  const Frame frame = read_frame(params, header);
  prepare_result_file(context, out);
  const auto maps = make_maps(context, snapshot, header, frame);
  if (context.comm.is_root()) write_maps(out, header, frame, maps);
  context.log("Wrote {}", out);
}

}  // namespace weft
