#include "tests/physics/ewald.h"

#include <array>

namespace weft {
namespace {

using std::numbers::pi;
using Mode = std::complex<double>;

// Both sums leave out less than 1e-7, the real one with the nearest image alone.
constexpr double kAlpha = 8.5;
constexpr int kMaxWave = 11;

// Calls visit(index, wave, exp(2 pi i wave x)) for one of each pair of opposite waves.
template <class Visit>
void for_waves(Position position, Visit visit) {
  std::array<std::array<Mode, 2 * kMaxWave + 1>, 3> factors;
  for (int axis = 0; axis < 3; ++axis) {
    for (int n = -kMaxWave; n <= kMaxWave; ++n) {
      factors[axis][n + kMaxWave] = std::polar(1.0, 2 * pi * n * position[axis] / kQuantaPerBox);
    }
  }
  size_t index = 0;
  for (int x = 0; x <= kMaxWave; ++x) {
    for (int y = x == 0 ? 0 : -kMaxWave; y <= kMaxWave; ++y) {
      const Mode row = factors[0][x + kMaxWave] * factors[1][y + kMaxWave];
      for (int z = x == 0 && y == 0 ? 1 : -kMaxWave; z <= kMaxWave; ++z) {
        if (x * x + y * y + z * z > kMaxWave * kMaxWave) continue;
        visit(index++, vec_cast<double>(Vec3<int>{x, y, z}), row * factors[2][z + kMaxWave]);
      }
    }
  }
}

// The depth of a unit mass's potential, and its force over r (Springel et al. 2001, NewA 6, 79).
std::pair<double, double> spline(double r, double h) {
  const double u = r / h;
  const double u2 = u * u;
  const double u3 = u2 * u;
  if (u >= 1) return {1 / r, 1 / (r * r * r)};
  if (u < 0.5) {
    return {(14.0 / 5 - 16.0 / 3 * u2 + 48.0 / 5 * u2 * u2 - 32.0 / 5 * u2 * u3) / h,
            (32.0 / 3 - 192.0 / 5 * u2 + 32 * u3) / (h * h * h)};
  }
  return {(16.0 / 5 - 1 / (15 * u) - 32.0 / 3 * u2 + 16 * u3 - 48.0 / 5 * u2 * u2 +
           32.0 / 15 * u2 * u3) /
              h,
          (64.0 / 3 - 48 * u + 192.0 / 5 * u2 - 32.0 / 3 * u3 - 1 / (15 * u3)) / (h * h * h)};
}

}  // namespace

Ewald::Ewald(const std::vector<Body>& bodies, double softening_support)
    : sources_(bodies), support_(softening_support) {
  std::erase_if(sources_, [](const Body& body) { return body.mass == 0; });
  std::vector<double> weights;
  for_waves({}, [&](size_t /*index*/, Vec3d wave, Mode /*phase*/) {
    weights.push_back(2 * std::exp(-pi * pi * dot(wave, wave) / (kAlpha * kAlpha)) /
                      (pi * dot(wave, wave)));
  });
  modes_.resize(weights.size());
  for (const Body& source : sources_) {
    mass_ += source.mass;
    for_waves(source.position, [&](size_t index, Vec3d /*wave*/, Mode phase) {
      modes_[index] += weights[index] * source.mass * std::conj(phase);
    });
  }
}

TestRun::Field Ewald::at(const Body& body) const {
  constexpr double kCentralDepth = 2 * kAlpha * std::numbers::inv_sqrtpi;
  TestRun::Field field{{}, pi * mass_ / (kAlpha * kAlpha)};
  for_waves(body.position, [&](size_t index, Vec3d wave, Mode phase) {
    const Mode term = modes_[index] * phase;
    field.potential -= term.real();
    field.force += wave * (-2 * pi * term.imag());
  });
  for (const Body& source : sources_) {
    const Vec3d offset = offset_between(source.position, body.position);
    const double r = norm(offset);
    if (r > 0.5) continue;
    const auto [depth, pull] = source.id == body.id ? std::pair(0.0, 0.0) : spline(r, support_);
    const double x = kAlpha * r;
    const double smooth_depth = r == 0 ? kCentralDepth : std::erf(x) / r;
    const double smooth_pull = x < 1e-3
                                   ? kCentralDepth * kAlpha * kAlpha * 2 / 3
                                   : (smooth_depth - kCentralDepth * std::exp(-x * x)) / (r * r);
    field.potential -= source.mass * (depth - smooth_depth);
    field.force += offset * (source.mass * (pull - smooth_pull));
  }
  return field;
}

}  // namespace weft
