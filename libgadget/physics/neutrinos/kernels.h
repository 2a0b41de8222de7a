#pragma once

#include "libgadget/core/lanes.h"
#include "libgadget/mesh/pencils.h"
#include "libgadget/particles/particle_view.h"

namespace weft {

// The squared wave numbers [begin, end). Its sample is the modes whose wave numbers along all axes
// are multiples of `stride`, and those are at most kReach strides.
struct SampledShell {
  static constexpr int kReach = 20;
  static constexpr int kSide = 2 * kReach + 1;

  int begin;
  int end;
  int stride;
};

struct SampleSums {
  double power;
  double modes;
};

// Each row of each shell's sample has a sum of its own, so that no order is left to chance.
struct SumShellRows {
  Pencils own;
  View<const SampledShell> shells;
  View<const Complex> modes;
  View<SampleSums> rows;

  WEFT_HD void operator()(size_t i) const {
    const auto place = static_cast<int>(i);
    const SampledShell shell = shells[place / (SampledShell::kSide * SampledShell::kSide)];
    const int nx =
        (place / SampledShell::kSide % SampledShell::kSide - SampledShell::kReach) * shell.stride;
    const int ny = (place % SampledShell::kSide - SampledShell::kReach) * shell.stride;
    rows[i] = nx * nx + ny * ny < shell.end ? sum_row(shell, nx, ny) : SampleSums{};
  }

  WEFT_HD SampleSums sum_row(SampledShell shell, int nx, int ny) const {
    const int x = nx < 0 ? nx + own.slabs.size : nx;
    const int y = (ny < 0 ? ny + own.slabs.size : ny) - own.first_x;
    if (y < 0 || y >= own.x_count) return {};
    const size_t row = (static_cast<size_t>(x) * own.x_count + y) * own.z_count;
    const int across = nx * nx + ny * ny;
    const float within = std::sqrt(static_cast<float>(larger(shell.begin - across, 0)));
    float power = 0;
    float count = 0;
    for (int nz = static_cast<int>(within / static_cast<float>(shell.stride)) * shell.stride;
         across + nz * nz < shell.end; nz += shell.stride) {
      const int z = nz - own.first_z;
      if (across + nz * nz < shell.begin || z < 0 || z >= own.z_count) continue;
      const Complex mode = modes[row + z];
      const float copies = nz == 0 ? 1 : 2;
      power += copies * (mode.re * mode.re + mode.im * mode.im);
      count += copies;
    }
    return {power, count};
  }
};

// Adds up runs of SampledShell::kSide sums.
struct FoldShellSums {
  View<const SampleSums> parts;
  View<SampleSums> sums;

  WEFT_HD void operator()(size_t i) const {
    SampleSums sum{};
    for (size_t part = i * SampledShell::kSide; part < (i + 1) * SampledShell::kSide; ++part) {
      sum.power += parts[part].power;
      sum.modes += parts[part].modes;
    }
    sums[i] = sum;
  }
};

struct InterpolateShells {
  View<const float> places;  // among the shells
  View<const float> at_shells;
  View<float> values;

  WEFT_HD void operator()(size_t i) const {
    const size_t below = smaller(static_cast<size_t>(places[i]), at_shells.size() - 2);
    const float part = places[i] - static_cast<float>(below);
    values[i] = at_shells[below] + part * (at_shells[below + 1] - at_shells[below]);
  }
};

// The masses of the neutrinos alone, or of all others.
struct ChooseMasses {
  ParticleView particles;
  bool of_neutrinos;
  View<float> chosen;

  WEFT_HD void operator()(size_t row) const {
    const bool is_neutrino = particles.tag[row].type == ParticleType::neutrino;
    chosen[row] = is_neutrino == of_neutrinos ? particles.mass[row] : 0;
  }
};

struct MoveNeutrinoMasses {
  View<const Tag> tag;
  View<float> from;
  View<float> to;

  WEFT_HD void operator()(size_t row) const {
    if (tag[row].type != ParticleType::neutrino) return;
    to[row] += from[row];
    from[row] = 0;
  }
};

}  // namespace weft
