#pragma once

#include <optional>

#include "libgadget/domain/ghosts.h"
#include "libgadget/particles/link_list.h"
#include "libgadget/physics/sph/smoothing_kernel.h"
#include "libgadget/physics/surroundings/pairs.h"
#include "libgadget/step/module.h"

namespace weft {

struct SurroundingsQuery {
  IndexList centres;  // rows of any type, on any time bin
  // Of each centre: a positive guess, which becomes the radius that was found.
  View<float> radius;
  TypeSet types;                         // of the neighbours
  TypeSet counted;                       // those among them that set the radius
  View<const float> uncounted_gas = {};  // by slot; positive for gas that does not
  // 4 pi h^3 / 3 times the sum of the kernel's W, or without a kernel the plain number, is brought
  // within about 2% of this. With 0 the radii stay as they are.
  float wanted_count = 0;
  std::optional<SmoothingKernel> kernel = {};
  float largest_radius = INFINITY;  // and a quarter of the box in any case
  // Pairs are kept this far even where the radius is less; Surroundings::radius is the larger.
  float least_reach = 0;
  // If a rank would hold more pairs, the search gives up on all ranks, and leaves only guesses.
  std::optional<uint64_t> most_pairs = {};
};

// The live particles around a few centres, such as stars or black holes, at their places of this
// moment. Centres visit the ranks that their spheres reach, so that a particle is only ever read
// and changed by its owner. It lasts until particles are born or sorted. All calls are collective.
//
// It takes some 60 bytes a pair, so many centres go in batches; see batches.h.
class Surroundings {
 public:
  Surroundings(Context& context, const Universe& universe, const Step& step,
               const SurroundingsQuery& query);

  // Then nothing else may be called; try again with fewer centres.
  bool gave_up() const { return gave_up_; }

  // By Pair::centre.
  View<const float> radius() const { return radius_.view(); }

  // From a value for each of this rank's centres, one for each Pair::centre.
  template <class T>
  Buffer<std::remove_const_t<T>> share(View<T> of_own) const;

  // For each of this rank's centres, folds `Value sum(pair)` over its pairs on all ranks, from
  // Value{} with Sum::combine. A Value is made of 32-bit words.
  template <class Sum>
  Buffer<typename Sum::Value> sum(const Sum& sum) const;

  // Calls visit(row, PairsOfNeighbour) once for each of this rank's particles that has any pair.
  template <class Visit>
  void for_each_neighbour(const Visit& visit) const {
    context_->device.for_each(pairs_.size(), VisitNeighbours<Visit>{view(), visit});
  }

 private:
  void find_pairs(const Universe& universe, const Step& step, const SurroundingsQuery& query,
                  float padding, float largest_radius);
  bool fit_radii(const Step& step, const SurroundingsQuery& query, float largest_radius,
                 float least_radius);
  PairsView view() const {
    return {pairs_.view(), by_centre_->item_at_place.view(), by_centre_->heads.view(), radius()};
  }
  size_t centre_count() const { return own_count_ + visitors_->size(); }

  Context* context_;
  size_t own_count_;
  bool gave_up_ = false;
  std::optional<Ghosts> visitors_;
  std::optional<LinkList> visits_;  // of each own centre, among the exported rows
  Buffer<float> radius_;
  Buffer<Pair> pairs_;
  std::optional<LinkList> by_centre_;
};

template <class T>
Buffer<std::remove_const_t<T>> Surroundings::share(View<T> of_own) const {
  Buffer<std::remove_const_t<T>> all(context_->device, centre_count());
  context_->device.copy(all.view(), of_own.subview(0, own_count_));
  visitors_->import(RecordLayout::of(of_own),
                    RecordLayout::of(all.view().subview(own_count_, visitors_->size())));
  return all;
}

template <class Sum>
Buffer<typename Sum::Value> Surroundings::sum(const Sum& sum) const {
  Device& device = context_->device;
  Buffer<typename Sum::Value> parts(device, centre_count() * PairsView::kLanes);
  Buffer<typename Sum::Value> totals(device, centre_count());
  device.for_each(parts.size(), SumLanes<Sum>{view(), sum, parts.view()});
  device.for_each(totals.size(),
                  FoldParts<Sum>{parts.view(), {}, IndexList::run(0, parts.size()), totals.view()});
  if (!visits_) return totals;
  const auto answers = visitors_->answer(totals.view().subview(own_count_, visitors_->size()));
  totals.truncate(own_count_);
  device.for_each(own_count_, FoldParts<Sum>{answers.view(), visits_->heads.view(),
                                             visits_->item_at_place.view(), totals.view()});
  return totals;
}

}  // namespace weft
