#include "libgadget/physics/blackholes/histories.h"

#include <cstring>
#include <fstream>
#include <map>

#include "libgadget/io/h5.h"
#include "libgadget/io/pending_file.h"
#include "libgadget/io/text_file.h"
#include "libgadget/io/together.h"

namespace weft::holes {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStem = "details_";
constexpr std::string_view kScratchStem = "unpublished";

std::string file_name(uint64_t number) { return fmt::format("{}{:05}.hdf5", kStem, number); }

struct Field {
  const char* name;
  size_t offset;
  size_t bytes;
  hid_t type;
  int components;
};

template <class Number>
Field field(const char* name, size_t offset, int components = 1) {
  return {name, offset, components * sizeof(Number), h5::native_type<Number>(), components};
}

std::vector<Field> record_fields() {
  return {field<double>("Time", offsetof(Record, time)),
          field<uint64_t>("ParticleIDs", offsetof(Record, id)),
          field<uint64_t>("BlackholeSwallowID", offsetof(Record, swallow_id)),
          field<double>("Coordinates", offsetof(Record, coordinates), 3),
          field<float>("Velocities", offsetof(Record, velocity), 3),
          field<float>("Masses", offsetof(Record, dynamical_mass)),
          field<float>("BlackholeMass", offsetof(Record, mass)),
          field<float>("BlackholeAccretionRate", offsetof(Record, accretion_rate)),
          field<float>("SmoothingLength", offsetof(Record, radius)),
          field<float>("BlackholeDensity", offsetof(Record, density)),
          field<float>("SoundSpeed", offsetof(Record, sound_speed)),
          field<float>("GasSpeed", offsetof(Record, gas_speed)),
          field<float>("ThermalEnergyReleased", offsetof(Record, heat)),
          field<float>("KineticEnergyReleased", offsetof(Record, kicks)),
          field<float>("BlackholeKineticFdbkEnergy", offsetof(Record, kinetic_energy)),
          field<float>("FrictionRate", offsetof(Record, friction_rate))};
}

void copy_records(std::istream& scratch, uint64_t rows, const h5::Group& group) {
  const std::vector<Field> fields = record_fields();
  for (const Field& one : fields) group.create_dataset(one.name, one.type, rows, one.components);
  std::vector<Record> records;
  std::vector<char> column;
  for (uint64_t first = 0; first < rows; first += records.size()) {
    records.resize(std::min(Histories::kBatch, rows - first));
    char* const bytes = reinterpret_cast<char*>(records.data());
    if (!scratch.read(bytes, static_cast<std::streamsize>(records.size() * sizeof(Record)))) {
      throw std::runtime_error("its scratch file is gone or cut short");
    }
    for (const Field& one : fields) {
      column.resize(records.size() * one.bytes);
      for (size_t i = 0; i < records.size(); ++i) {
        std::memcpy(&column[i * one.bytes], bytes + i * sizeof(Record) + one.offset, one.bytes);
      }
      group.dataset(one.name).write_rows(first, records.size() * one.components, one.type,
                                         column.data());
    }
  }
}

}  // namespace

Histories::Histories(Context& context, const Universe& universe, fs::path folder,
                     double first_new_time, double most_file_bytes, uint64_t holes_per_writer)
    : context_(&context),
      universe_(&universe),
      folder_(std::move(folder)),
      most_file_rows_(
          static_cast<uint64_t>(std::clamp(most_file_bytes / sizeof(Record), 1., 1e18))),
      holes_per_writer_(holes_per_writer) {
  write_together(context.comm, folder_, [&] {
    if (context.comm.is_root() && fs::exists(folder_)) drop_later_files(first_new_time);
  });
  next_number_ = context.comm.broadcast(next_number_);
}

void Histories::drop_later_files(double first_new_time) {
  std::map<uint64_t, fs::path, std::greater<>> latest_first;
  for (const auto& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(kScratchStem)) fs::remove(entry.path());
    if (!name.starts_with(kStem)) continue;
    const uint64_t number = std::strtoull(&name[kStem.size()], nullptr, 10);
    if (name == file_name(number)) latest_first[number] = entry.path();
  }
  for (const auto& [number, path] : latest_first) {
    try {
      if (h5::File::open(path).group("Header").number("LastTime") < first_new_time) {
        next_number_ = std::max(next_number_, number + 1);
        break;
      }
      fs::remove(path);
    } catch (const h5::Error& error) {
      context_->log("{} is left as it is: {}", path.string(), error.what());
      next_number_ = std::max(next_number_, number + 1);
    }
  }
}

fs::path Histories::scratch_path() const {
  return folder_ / fmt::format("{}.{}", kScratchStem, own_writer());
}

View<Record> Histories::next_step(size_t own_count, uint64_t count) {
  if (writers_.pieces == 0) {
    const uint64_t ranks = context_->comm.size();
    writers_ = {std::min({ceil_div(count, holes_per_writer_), ranks, PieceLimits().writers}),
                ranks};
  }
  if (held_ + count > kBatch) spill();
  // Either the batch is empty, or all ranks' records together fit into the least one.
  if (batch_.size() < own_held_ + own_count) {
    batch_ = Buffer<Record>(context_->device, std::max<size_t>(kBatch, own_count));
  }
  held_ += count;
  own_held_ += own_count;
  return batch_.view().subview(own_held_ - own_count, own_count);
}

void Histories::spill() {
  if (held_ == 0) return;
  const Communicator& comm = context_->comm;
  auto own = context_->device.download(batch_.view().subview(0, own_held_));
  const auto writer = [&](const Record& one) {
    return writers_.writer_of(one.id % writers_.pieces);
  };
  if (writers_.pieces > 1) std::ranges::sort(own, {}, writer);
  Counts sent(comm.size());
  for (const Record& one : own) ++sent[writer(one)];
  const Counts received = comm.transpose(sent);
  std::vector<Record> all(total(received));
  comm.exchange(own.data(), sent, all.data(), received, sizeof(Record));
  std::ranges::sort(all, {}, [](const Record& one) { return std::pair(one.time, one.id); });
  write_together(comm, folder_ / kScratchStem, [&] {
    if (all.empty()) return;
    last_time_ = all.back().time;
    fs::create_directories(folder_);
    append_text_file(scratch_path(),
                     {reinterpret_cast<const char*>(all.data()), all.size() * sizeof(Record)});
  });
  spilled_ += all.size();
  held_ = own_held_ = 0;
}

void Histories::publish() {
  spill();
  if (writers_.pieces == 0) return;
  const Communicator& comm = context_->comm;
  // The same in all files of a publication, so that a later job drops all of them or none.
  const double last_time = comm.max(last_time_);
  const uint64_t files = ceil_div(spilled_, most_file_rows_);
  write_together(comm, folder_ / file_name(next_number_), [&] {
    if (files == 0) return;
    std::ifstream scratch(scratch_path(), std::ios::binary);
    for (uint64_t file = 0; file < files; ++file) {
      write_file(scratch, std::min(most_file_rows_, spilled_ - file * most_file_rows_),
                 next_number_ + file * writers_.pieces + own_writer(), last_time);
    }
    fs::remove(scratch_path());
  });
  next_number_ += comm.max(files) * std::exchange(writers_.pieces, 0);
  spilled_ = 0;
}

void Histories::write_file(std::istream& scratch, uint64_t rows, uint64_t number,
                           double last_time) const {
  PendingFile pending(folder_ / file_name(number));
  h5::File file = h5::File::create(pending.temporary_path());
  {
    copy_records(scratch, rows, file.create_group("PartType5"));
    const h5::Group header = file.create_group("Header");
    header.set("LastTime", last_time);
    header.set("BoxSize", universe_->box);
    header.set("HubbleParam", universe_->background.cosmology().hubble_param);
    header.set("UnitLength_in_cm", universe_->units.length_cm);
    header.set("UnitMass_in_g", universe_->units.mass_g);
    header.set("UnitVelocity_in_cm_per_s", universe_->units.velocity_cm_s);
  }
  file.close();
  pending.sync();
  pending.publish();
}

}  // namespace weft::holes
