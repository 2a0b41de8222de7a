#include "libgadget/io/snapshot_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "libgadget/core/error.h"
#include "libgadget/io/input_piece.h"
#include "libgadget/io/kernels.h"
#include "libgadget/io/row_range.h"
#include "libgadget/io/snapshot_names.h"

namespace weft {
namespace {

template <class Use>
void with_piece(const std::string& path, Use use) {
  try {
    InputPiece piece(path);
    use(piece);
  } catch (const h5::Error& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

// The files of a snapshot, checked against each other.
struct Survey {
  std::string name;  // of the file that the header is from
  PieceHeader header;
  std::vector<std::string> paths;
  Counts counts;  // of each type in each piece

  uint64_t& count(size_t piece, int type) { return counts[piece * kTypeCount + type]; }
};

Survey open_first_piece(const std::string& path) {
  const std::optional<std::string> name = find_snapshot_file(path);
  if (!name) {
    std::error_code unreachable;
    throw InputError(fmt::format("{}: {}", path,
                                 std::filesystem::is_directory(path, unreachable)
                                     ? "is a folder, not an HDF5 file"
                                     : "no such file, with or without .hdf5 or .0.hdf5"));
  }
  Survey survey{*name, {}, {*name}, {}};
  with_piece(*name, [&](const InputPiece& piece) { survey.header = piece.header(); });
  const int piece_count = survey.header.snapshot.piece_count;
  survey.counts.resize(static_cast<size_t>(piece_count) * kTypeCount);
  if (piece_count == 1) return survey;
  const std::optional<std::string> stem = stem_of_piece(*name);
  if (!stem) {
    throw InputError(fmt::format("{}: is one of {} pieces, but its name does not end in .K.hdf5",
                                 *name, piece_count));
  }
  survey.paths.resize(piece_count);
  for (int piece = 0; piece < piece_count; ++piece) {
    survey.paths[piece] = piece_path(*stem, piece, piece_count);
  }
  return survey;
}

void count_piece(Survey& survey, size_t number) {
  const std::string& path = survey.paths[number];
  const SnapshotHeader& first = survey.header.snapshot;
  if (find_snapshot_file(path) != path) {
    throw InputError(fmt::format("{}: this one of {} pieces is missing", path, first.piece_count));
  }
  with_piece(path, [&](const InputPiece& piece) {
    const SnapshotHeader& own = piece.header().snapshot;
    if (own.scale_factor != first.scale_factor || own.box != first.box ||
        own.counts != first.counts || own.piece_count != first.piece_count) {
      throw h5::Error("differs in time, box or counts from " + survey.name);
    }
    piece.check_datasets();
    std::ranges::copy(piece.header().counts, &survey.count(number, 0));
  });
}

// The ranks take the pieces in turn, so that each opens few.
Survey survey_pieces(const Communicator& comm, const std::string& path) {
  Survey survey;
  comm.agree([&] {
    survey = open_first_piece(path);
    for (size_t piece = comm.rank(); piece < survey.paths.size(); piece += comm.size()) {
      count_piece(survey, piece);
    }
  });
  survey.counts = comm.sum(survey.counts);

  TypeCounts sums{};
  for (size_t i = 0; i < survey.counts.size(); ++i) sums[i % kTypeCount] += survey.counts[i];
  TypeCounts& totals = survey.header.snapshot.counts;
  if (survey.header.has_totals && sums != totals) {
    throw InputError(fmt::format("{}: NumPart_Total is {}, but the files hold {}", survey.name,
                                 tuple_text(totals), tuple_text(sums)));
  }
  if (sums == TypeCounts{}) throw InputError(survey.name + ": holds no particles");
  totals = sums;
  return survey;
}

// The two usual units of length give densities that are a factor 1e9 apart.
Units infer_units(const Communicator& comm, const Survey& survey) {
  double mass = 0;
  comm.agree([&] {
    for (size_t number = comm.rank(); number < survey.paths.size(); number += comm.size()) {
      with_piece(survey.paths[number], [&](InputPiece& piece) { mass += piece.total_mass(); });
    }
  });
  mass = comm.sum(mass);
  const SnapshotHeader& header = survey.header.snapshot;
  // Without Omega0, any plausible density will do.
  const double expected = header.cosmology.omega_matter.value_or(0.3);
  const double tolerance = header.cosmology.omega_matter ? 2 : 30;
  std::vector<double> omegas;
  for (const double length_cm : {Units().length_cm, cgs::megaparsec}) {
    Units units = header.units;
    units.length_cm = length_cm;
    omegas.push_back(mass / (units.critical_density() * std::pow(header.box, 3)));
    if (omegas.back() > expected / tolerance && omegas.back() < expected * tolerance) return units;
  }
  throw InputError(fmt::format(
      "{}: has no UnitLength_in_cm, and its mass fits neither kpc/h nor Mpc/h: it would make "
      "Omega0 {:.3g} or {:.3g}",
      survey.name, omegas[0], omegas[1]));
}

template <class T>
std::span<T> take(std::span<std::byte>& memory, size_t count) {
  const std::span<T> taken(reinterpret_cast<T*>(memory.data()), count);
  memory = memory.subspan(taken.size_bytes());
  return taken;
}

// Copies some rows of a file to the particles from `first_particle` on.
void load_rows(InputPiece& piece, int type, RowRange rows, Particles& particles,
               size_t first_particle) {
  constexpr uint64_t kChunkRows = uint64_t{1} << 17;
  constexpr size_t kRowBytes = sizeof(uint64_t) + sizeof(Position) + sizeof(Vec3f) + sizeof(float);
  Device& device = particles.device();
  const ParticleView view = particles.view();
  for (uint64_t done = 0; done < rows.size(); done += kChunkRows) {
    const size_t count = std::min(kChunkRows, rows.size() - done);
    std::span<std::byte> memory = device.staging(count * kRowBytes);
    const HostParticles host{take<uint64_t>(memory, count), take<Position>(memory, count),
                             take<Vec3f>(memory, count), take<float>(memory, count)};
    piece.read(type, rows.begin + done, host);
    const auto upload = [&](auto column, auto values) {
      device.copy_bytes(column.subview(first_particle + done, count).data(), values.data(),
                        values.size_bytes());
    };
    upload(view.id, host.id);
    upload(view.position, host.position);
    upload(view.momentum, host.momentum);
    upload(view.mass, host.mass);
  }
}

void load_share(Survey& survey, int type, RowRange share, Particles& particles) {
  const size_t first_particle = particles.size();
  particles.append(static_cast<ParticleType>(type), share.size());
  RowRange in_piece;
  for (size_t number = 0; number < survey.paths.size(); ++number) {
    in_piece = {in_piece.end, in_piece.end + survey.count(number, type)};
    const RowRange wanted = share.overlap(in_piece);
    if (wanted.size() == 0) continue;
    with_piece(survey.paths[number], [&](InputPiece& piece) {
      load_rows(piece, type, {wanted.begin - in_piece.begin, wanted.end - in_piece.begin},
                particles, first_particle + (wanted.begin - share.begin));
    });
  }
}

}  // namespace

SnapshotHeader read_header(Context& context, const std::string& path) {
  const Survey survey = survey_pieces(context.comm, path);
  SnapshotHeader header = survey.header.snapshot;
  if (!survey.header.has_length_unit) header.units = infer_units(context.comm, survey);
  if (header.initial_dark_matter_count == 0) {
    header.initial_dark_matter_count = header.counts[static_cast<int>(ParticleType::dark_matter)];
  }
  return header;
}

void read_particles(Context& context, const std::string& path, const SnapshotHeader& header,
                    Particles& particles) {
  const Phase phase(context.device, "reading");
  const Communicator& comm = context.comm;
  Survey survey = survey_pieces(comm, path);
  if (survey.header.snapshot.counts != header.counts) {
    throw InputError(survey.name + ": has changed since its header was read");
  }
  comm.agree([&] {
    for (int type = 0; type < kTypeCount; ++type) {
      load_share(survey, type, even_share(header.counts[type], comm.rank(), comm.size()),
                 particles);
    }
  });
  const ParticleView view = particles.view();
  const auto masses =
      context.device.reduce(particles.size(), FindMassRange{view.mass, view.active});
  if (comm.max(double{masses.most}) <= 0) throw InputError(survey.name + ": all masses are zero");
}

bool read_dataset(Context& context, const std::string& path, const SnapshotHeader& header,
                  const std::string& name, ParticleType particle_type, View<float> values) {
  const Communicator& comm = context.comm;
  const int type = static_cast<int>(particle_type);
  Survey survey = survey_pieces(comm, path);
  uint64_t found = 0;
  comm.agree([&] {
    for (size_t number = comm.rank(); number < survey.paths.size(); number += comm.size()) {
      with_piece(survey.paths[number],
                 [&](const InputPiece& piece) { found += piece.has_dataset(type, name); });
    }
  });
  if (comm.sum(found) == 0) return false;
  const RowRange share = even_share(header.counts[type], comm.rank(), comm.size());
  comm.agree([&] {
    RowRange in_piece;
    for (size_t number = 0; number < survey.paths.size(); ++number) {
      in_piece = {in_piece.end, in_piece.end + survey.count(number, type)};
      const RowRange wanted = share.overlap(in_piece);
      if (wanted.size() == 0) continue;
      const size_t width = values.size() / share.size();
      std::vector<float> host(wanted.size() * width);
      with_piece(survey.paths[number], [&](const InputPiece& piece) {
        piece.read(type, name, wanted.begin - in_piece.begin, wanted.size(), host);
      });
      context.device.copy_bytes(values.data() + (wanted.begin - share.begin) * width, host.data(),
                                host.size() * sizeof(float));
    }
  });
  return true;
}

}  // namespace weft
