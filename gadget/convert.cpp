#include "gadget/convert.h"

#include "gadget/analysis.h"
#include "gadget/output_files.h"
#include "libgadget/io/conversions.h"
#include "libgadget/io/known_datasets.h"
#include "libgadget/io/snapshot_input.h"
#include "libgadget/io/snapshot_reader.h"
#include "libgadget/io/snapshot_writer.h"

namespace weft {
namespace {

// The narrowest element that loses nothing.
Element element_for(Scalar scalar) {
  using enum Element;
  const bool wide = scalar.bytes > sizeof(uint32_t);
  if (scalar.kind == Scalar::Kind::real) return wide ? float64 : float32;
  if (scalar.kind == Scalar::Kind::signed_integer) return wide ? int64 : int32;
  return wide ? uint64 : uint32;
}

Conversion conversion_to(const DatasetSpec& spec) {
  if (spec.element == Element::float32) return plain_conversion<float>(spec.components);
  if (spec.element == Element::float64) return plain_conversion<double>(spec.components);
  return spec.words() == spec.components ? plain_conversion<uint32_t>(spec.components)
                                         : plain_conversion<uint64_t>(spec.components);
}

// Empty for what is not a few numbers for each particle.
std::optional<DatasetSpec> carried_spec(const SnapshotInput& input, int type,
                                        const std::string& name) {
  constexpr size_t kMaxComponents = 32;
  const std::optional<StoredColumn> column = input.describe(type, name);
  if (!column || !column->scalar.is_number() || column->components == 0 ||
      column->components > kMaxComponents) {
    return std::nullopt;
  }
  return DatasetSpec{.name = name,
                     .dimension = column->dimension.value_or(Dimension{}),
                     .element = element_for(column->scalar),
                     .components = static_cast<int>(column->components),
                     .has_dimension = column->dimension || column->scalar.is_integer()};
}

// The datasets besides those that the particles hold themselves.
class FurtherDatasets {
 public:
  FurtherDatasets(Context& context, SnapshotInput& input, const Particles& particles)
      : left_out_(input.unnamed_parts()) {
    size_t first_row = 0;
    for (int type = 0; type < kTypeCount; ++type) {
      const RowRange rows{first_row, first_row + input.share(type).size()};
      first_row = rows.end;
      for (const std::string& name : input.dataset_names(type)) {
        if (name == kCoordinates || name == kVelocities || name == kParticleIds ||
            name == kMasses) {
          continue;
        }
        if (const auto spec = carried_spec(input, type, name)) {
          load(context.device, input, type, *spec, rows, particles.size());
        } else {
          left_out_.push_back(type_group_name(type) + "/" + name);
        }
      }
    }
  }

  const std::vector<SnapshotField>& fields() const { return fields_; }
  const std::vector<std::string>& left_out() const { return left_out_; }

 private:
  void load(Device& device, SnapshotInput& input, int type, const DatasetSpec& spec, RowRange rows,
            size_t all_rows) {
    const bool by_slot = has_slot(static_cast<ParticleType>(type));
    const size_t words = spec.words();
    const View<uint32_t> column =
        memory_.emplace_back(device, (by_slot ? rows.size() : all_rows) * words).view();
    const View<uint32_t> own =
        column.subview(by_slot ? 0 : rows.begin * words, rows.size() * words);
    input.load(type, spec.name, conversion_to(spec), own.as<std::byte>());
    fields_.push_back({spec, TypeSet().set(type), column, by_slot});
  }

  std::vector<Buffer<uint32_t>> memory_;
  std::vector<SnapshotField> fields_;
  std::vector<std::string> left_out_;
};

void report(const Log& log, const SnapshotHeader& header, const FurtherDatasets& further) {
  for (const std::string& part : further.left_out()) log("Left out: {}", part);
  for (const SnapshotField& field : further.fields()) {
    if (field.spec.has_dimension || is_in_suns_per_year(field.spec.name)) continue;
    log("Copied without a unit: {}", field.spec.name);
  }
  const StoredCosmology& cosmology = header.cosmology;
  if (!cosmology.omega_matter || !cosmology.omega_lambda || !cosmology.hubble_param) {
    log("The cosmology is incomplete; yt and pynbody need --set Omega0, OmegaLambda and "
        "HubbleParam");
  }
}

}  // namespace

std::vector<ParamTable> convert_parameters() { return analysis_parameters(); }

void convert_command(Context& context, Params& params, const std::string& in,
                     const std::string& out) {
  SnapshotInput input(context, in);
  check_output_files(context, in, {out});
  check_copy_file(context.comm, out, CopyKind::converted);
  SnapshotHeader header = read_header(context, in, params);
  header.copy_kind = CopyKind::converted;
  Particles particles(context.device);
  read_particles(context, in, header, particles);
  const FurtherDatasets further(context, input, particles);
  prepare_folder_of(context.comm, out);

  SnapshotWriter writer(context);
  writer.write_file(out, header, particles, further.fields());
  writer.finish();
  report(context.log, header, further);
  context.log("Wrote {}: {} particles of {} at a = {:g}, in a box of {:g} Mpc/h", out,
              tuple_text(header.counts), input.name(), header.scale_factor,
              header.box * header.units.length_in_mpc());
}

}  // namespace weft
