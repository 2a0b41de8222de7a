#pragma once

#include "libgadget/core/primordial_gas.h"
#include "libgadget/particles/particle_view.h"

namespace weft {

// A square slab of the periodic box, seen along an axis. Lengths here are in boxes.
struct Frame {
  Position centre;
  int axis;  // the columns run along the next axis, and the rows along the one after
  double width;
  double depth;
  int pixels;  // on a side
};

struct ContrastToSmoothing {
  View<const float> mass;
  float inverse_total_mass;
  View<float> values;

  WEFT_HD void operator()(size_t i) const {
    constexpr float kSpacingsPerSupport = 1.8F;
    // A massless particle may lie where there is nothing at all.
    const float density = std::fmax(1 + values[i], 1e-4F);
    values[i] = kSpacingsPerSupport * std::cbrt(mass[i] * inverse_total_mass / density);
  }
};

struct AdoptSmoothing {
  View<const float> stored;
  float inverse_box;
  View<float> smoothing;

  WEFT_HD void operator()(size_t i) const {
    if (stored[i] > 0) smoothing[i] = stored[i] * inverse_box;
  }
};

struct WeighTemperatures {
  View<const float> mass;
  View<const float> energy;
  View<const float> electrons;  // per hydrogen nucleus; may be empty
  float kelvin_per_energy;      // at a mean molecular weight of 1
  View<float> weighted;

  WEFT_HD void operator()(size_t i) const {
    const float per_hydrogen =
        electrons.empty() ? static_cast<float>(kIonisedElectronsPerHydrogen) : electrons[i];
    const float molecular_weight = mean_molecular_weight(per_hydrogen);
    weighted[i] = mass[i] * std::fmax(energy[i] * kelvin_per_energy * molecular_weight, 0.0F);
  }
};

struct SumWeights {
  using Value = double;
  View<const float> weight;

  WEFT_HD Value operator()(size_t i) const { return weight[i]; }
  static WEFT_HD Value combine(Value a, Value b) { return a + b; }
};

// The profile (1 - u^2)^3 along one side of the picture, in pixels. Its integral is a polynomial,
// so a pixel gets exactly its share.
struct Blot {
  float centre;
  float radius;

  WEFT_HD int begin() const {
    return static_cast<int>(std::fmax(std::ceil(centre - radius) - 1, 0.0F));
  }
  WEFT_HD int end(int pixels) const {
    return static_cast<int>(
        std::fmax(std::fmin(centre + radius + 1, static_cast<float>(pixels)), 0.0F));
  }
  WEFT_HD float share(int pixel) const { return up_to(pixel + 1) - up_to(pixel); }

  WEFT_HD float up_to(int edge) const {
    const float offset = (static_cast<float>(edge) - centre) / radius;
    const float u = offset < -1 ? -1 : offset > 1 ? 1 : offset;
    const float s = u * u;
    return u * (35 + s * (-35 + s * (21 - 5 * s))) / 32;
  }
};

// In integers, so that the sum does not depend on the order.
struct Splat {
  Frame frame;
  View<const Position> position;
  View<const float> smoothing;
  View<const float> weight;
  double counts_per_weight;
  View<uint64_t> image;

  WEFT_HD void operator()(size_t i) const {
    // Gives the blot the variance of the cubic spline.
    constexpr double kRadiusPerSupport = 0.822;
    const Vec3d offset =
        vec_cast<double>(vec_cast<int32_t>(position[i] - frame.centre)) * (1 / kQuantaPerBox);
    if (2 * offset[frame.axis] < -frame.depth || 2 * offset[frame.axis] >= frame.depth) return;
    const double box = frame.pixels / frame.width;
    const double radius = std::fmin(kRadiusPerSupport * smoothing[i], 0.5);
    const auto blot = [&](double place) {
      return Blot{static_cast<float>(place * box + 0.5 * frame.pixels),
                  static_cast<float>(std::fmax(radius * box, 1e-3))};
    };
    const double reach = (frame.width / 2 + radius) + 1 / box;
    for (int copy = 0; copy < 9; ++copy) {
      const int across_shift = copy % 3 - 1;
      const int up_shift = copy / 3 - 1;
      const double across = offset[(frame.axis + 1) % 3] + across_shift;
      const double up = offset[(frame.axis + 2) % 3] + up_shift;
      if (std::abs(across) > reach || std::abs(up) > reach) continue;
      paint(blot(across), blot(up), static_cast<float>(weight[i] * counts_per_weight));
    }
  }

  WEFT_HD void paint(Blot across, Blot up, float counts) const {
    const int first_column = across.begin();
    const int end_column = across.end(frame.pixels);
    for (int row = up.begin(), end_row = up.end(frame.pixels); row < end_row; ++row) {
      const float in_row = counts * up.share(row);
      for (int column = first_column; column < end_column; ++column) {
        const float share = in_row * across.share(column);
        if (share < 1) continue;
        atomic_add<uint64_t>(image[static_cast<size_t>(row) * frame.pixels + column],
                             static_cast<int64_t>(share));
      }
    }
  }
};

}  // namespace weft
