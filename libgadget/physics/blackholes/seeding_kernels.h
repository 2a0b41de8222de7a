#pragma once

#include "libgadget/core/random.h"
#include "libgadget/physics/blackholes/holes.h"
#include "libgadget/physics/blackholes/model.h"
#include "libgadget/physics/fof/list_kernels.h"
#include "libgadget/physics/fof/member_kernels.h"
#include "libgadget/physics/sph/gas.h"

namespace weft::holes {

// Minus the density of the gas that may become a hole, and else 0. Members carry it as their
// potential.
struct ListDepths {
  GasView gas;
  View<float> depth;

  WEFT_HD void operator()(size_t row) const {
    const uint32_t slot = gas.particles.slot[row];
    const Tag tag = gas.particles.tag[row];
    const bool may = tag.type == ParticleType::gas && !tag.removed && !gas.is_decoupled(slot);
    depth[row] = may ? -gas.density_now(slot) : 0;
  }
};

struct SurveyGroups {
  struct Value {
    double mass = 0;
    double stellar_mass = 0;
    uint32_t holes = 0;
    float depth = 0;
    uint32_t densest = 0;  // a place among the members

    WEFT_HD void append(const Value& other) {
      mass += other.mass;
      stellar_mass += other.stellar_mass;
      holes += other.holes;
      if (other.depth >= depth) return;
      depth = other.depth;
      densest = other.densest;
    }
  };

  fof::MemberView members;

  WEFT_HD Value operator()(const fof::Chunk& chunk) const {
    Value sum;
    for (uint32_t place = chunk.begin; place < chunk.end; ++place) {
      const fof::Member member = members[place];
      const auto type = static_cast<ParticleType>(member.type);
      sum.append({member.mass, type == ParticleType::star ? member.mass : 0,
                  type == ParticleType::black_hole ? 1U : 0U, member.potential, place});
    }
    return sum;
  }
};

// Members were numbered so that only the chosen ones have 0.
struct FlagParents {
  View<const uint64_t> numbers;
  View<uint8_t> flags;

  WEFT_HD void operator()(size_t row) const { flags[row] = numbers[row] == 0 ? 1 : 0; }
};

struct ConvertParents {
  GasView gas;
  IndexList rows;

  WEFT_HD void operator()(size_t i) const {
    // A hole of another group may have swallowed it meanwhile.
    if (gas.particles.tag[rows[i]].removed) return;
    gas.wake(gas.particles.slot[rows[i]]);
    gas.particles.convert(rows[i], ParticleType::black_hole);
  }
};

struct StartSeeds {
  HolesView view;
  IndexList born;
  View<const uint32_t> parents;
  View<const Smoothing> smoothing;
  Model model;
  RandomStream random;
  float time;

  WEFT_HD void operator()(size_t i) const {
    const uint32_t row = born[i];
    const Smoothing& parent = view.particles.in_slot(smoothing, parents[i]);
    Hole& hole = view.hole(row);
    hole.mass = hole.seed_mass =
        static_cast<float>(model.seeds.draw(random.uniforms(view.particles.id[row])[0]));
    hole.taken_mass = view.particles.mass[row];
    hole.formation_time = time;
    view.particles.in_slot(view.progenitors, row) = 1;
    hole.radius = parent.radius * model.radius_over_gas;
    hole.density = parent.density;
    view.particles.mass[row] = larger(hole.taken_mass, model.least_dynamical_mass);
  }
};

}  // namespace weft::holes
