#pragma once

#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include "libgadget/comm/context.h"
#include "libgadget/particles/particles.h"

// Particles on the host, for tests to set up and inspect.
namespace weft {

// More than a GPU sums directly, which a test of the tree checks.
inline constexpr size_t kManyPoints = 16000;

struct Body {
  Position position;
  Vec3f momentum = {};
  float mass = 1;
  uint64_t id = 0;

  bool operator==(const Body&) const = default;
};

class Draws {
 public:
  explicit Draws(uint64_t seed) : engine_(seed) {}

  uint32_t word() { return static_cast<uint32_t>(engine_()); }
  double uniform() { return word() / kQuantaPerBox; }
  Position anywhere() { return {word(), word(), word()}; }
  Vec3d direction() {
    std::normal_distribution<double> normal;
    const Vec3d vector{normal(engine_), normal(engine_), normal(engine_)};
    return vector * (1 / norm(vector));
  }
  // With a density that falls as 1 / r^2, out to a radius in boxes.
  Position in_clump(Position centre, double radius) {
    const double distance = radius * uniform();
    return centre + to_position(direction() * distance, 1);
  }

 private:
  std::mt19937_64 engine_;
};

// Half are in three clumps, one of them on the box's corner. Masses differ; IDs count from 0.
inline std::vector<Body> clustered_bodies(size_t count, uint64_t seed, double radius = 0.05) {
  Draws draws(seed);
  const Position centres[] = {{}, draws.anywhere(), draws.anywhere()};
  std::vector<Body> bodies(count);
  for (size_t i = 0; i < count; ++i) {
    bodies[i] = {.position = i % 2 == 0 ? draws.anywhere() : draws.in_clump(centres[i % 3], radius),
                 .mass = static_cast<float>(0.5 + draws.uniform()),
                 .id = i};
  }
  return bodies;
}

// The nearest image, in boxes.
inline Vec3d offset_between(Position to, Position from) {
  return vec_cast<double>(vec_cast<int32_t>(to - from)) * (1 / kQuantaPerBox);
}

inline std::vector<Body> own_share(const Communicator& comm, const std::vector<Body>& all) {
  std::vector<Body> own;
  for (size_t i = comm.rank(); i < all.size(); i += comm.size()) own.push_back(all[i]);
  return own;
}

template <class T>
void upload(Device& device, View<T> to, const std::vector<T>& values) {
  device.copy_bytes(to.data(), values.data(), values.size() * sizeof(T));
}

inline void add_bodies(Particles& particles, const std::vector<Body>& bodies,
                       ParticleType type = ParticleType::dark_matter) {
  const size_t first = particles.size();
  particles.append(type, bodies.size());
  const auto fill = [&]<class T>(View<T> column, T Body::*field) {
    std::vector<T> values(bodies.size());
    for (size_t i = 0; i < bodies.size(); ++i) values[i] = bodies[i].*field;
    upload(particles.device(), column.subview(first, values.size()), values);
  };
  const ParticleView view = particles.view();
  fill(view.position, &Body::position);
  fill(view.momentum, &Body::momentum);
  fill(view.mass, &Body::mass);
  fill(view.id, &Body::id);
}

// By row.
inline std::vector<Body> read_bodies(Particles& particles) {
  std::vector<Body> bodies(particles.size());
  const auto read = [&]<class T>(View<T> column, T Body::*field) {
    const auto values = particles.device().download(column);
    for (size_t i = 0; i < bodies.size(); ++i) bodies[i].*field = values[i];
  };
  const ParticleView view = particles.view();
  read(view.position, &Body::position);
  read(view.momentum, &Body::momentum);
  read(view.mass, &Body::mass);
  read(view.id, &Body::id);
  return bodies;
}

// All ranks' values of a column, for IDs that count from 0. Collective.
template <class T>
std::vector<T> gather_by_id(const Communicator& comm, const std::vector<Body>& own,
                            const std::vector<T>& values) {
  constexpr size_t kWords = (sizeof(T) + 7) / 8;
  std::vector<T> all(comm.sum(uint64_t{own.size()}));
  std::vector<uint64_t> words(all.size() * kWords);
  for (size_t i = 0; i < own.size(); ++i) {
    if (own[i].id < all.size()) std::memcpy(&words[own[i].id * kWords], &values[i], sizeof(T));
  }
  words = comm.sum(words);
  for (size_t i = 0; i < all.size(); ++i) {
    std::memcpy(static_cast<void*>(&all[i]), &words[i * kWords], sizeof(T));
  }
  return all;
}

// Keeps the largest error, or a NaN, which std::max would drop.
struct Worst {
  double value = 0;

  void add(double error) {
    if (std::isnan(error) || std::abs(error) > value) value = std::abs(error);
  }
};

}  // namespace weft
