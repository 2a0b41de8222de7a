// Most significant digit first: after one shared pass, each bucket stays in one core's cache, and
// the digits below those that tell its keys apart are never looked at.
#include "libgadget/device/cpu_sort.h"

#include <omp.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

namespace weft {
namespace {

constexpr int kDigitBits = 9;
constexpr size_t kFewEnoughToInsert = 24;
constexpr size_t kLeastShared = 2048;

using Counters = std::array<uint32_t, size_t{1} << kDigitBits>;

// Pairs that are still to be sorted on [begin_bit, end_bit), from `prev` into one of the two.
struct Bucket {
  KeyValueArrays prev;
  KeyValueArrays next;
  size_t count;
  int begin_bit;
  int end_bit;
  bool ends_in_next;

  int digit_bits() const {
    return std::min({kDigitBits, end_bit - begin_bit, static_cast<int>(std::bit_width(count)) - 1});
  }
  Bucket part(size_t begin, size_t end) const {
    return {next + begin, prev + begin,           end - begin,
            begin_bit,    end_bit - digit_bits(), !ends_in_next};
  }

  void count_digits(size_t begin, size_t end, Counters& counters) const {
    const int shift = end_bit - digit_bits();
    const uint64_t mask = (1U << digit_bits()) - 1;
    std::fill_n(counters.begin(), mask + 1, 0);
    for (size_t i = begin; i < end; ++i) ++counters[prev.keys[i] >> shift & mask];
  }
  void scatter(size_t begin, size_t end, Counters& places) const {
    const int shift = end_bit - digit_bits();
    const uint64_t mask = (1U << digit_bits()) - 1;
    const KeyValueArrays from = prev;
    const KeyValueArrays to = next;
    for (size_t i = begin; i < end; ++i) {
      const uint32_t place = places[from.keys[i] >> shift & mask]++;
      to.keys[place] = from.keys[i];
      to.values[place] = from.values[i];
    }
  }
};

// Quick if each pair is near its place.
void insert_each(const Bucket& bucket, int end_bit) {
  const uint64_t mask = ~uint64_t{0} >> (64 - end_bit) & ~uint64_t{0} << bucket.begin_bit;
  const KeyValueArrays from = bucket.prev;
  const KeyValueArrays to = bucket.ends_in_next ? bucket.next : bucket.prev;
  for (size_t i = 0; i < bucket.count; ++i) {
    const uint64_t key = from.keys[i];
    const uint32_t value = from.values[i];
    size_t place = i;
    for (; place > 0 && (to.keys[place - 1] & mask) > (key & mask); --place) {
      to.keys[place] = to.keys[place - 1];
      to.values[place] = to.values[place - 1];
    }
    to.keys[place] = key;
    to.values[place] = value;
  }
}

bool needs_a_pass(const Bucket& bucket) {
  return bucket.count > kFewEnoughToInsert && bucket.end_bit > bucket.begin_bit;
}

// NOLINTNEXTLINE(misc-no-recursion): one call deep for each digit
void sort_alone(const Bucket& bucket) {
  if (!needs_a_pass(bucket)) return insert_each(bucket, std::max(bucket.end_bit, 1));
  const size_t digits = size_t{1} << bucket.digit_bits();
  Counters ends;
  bucket.count_digits(0, bucket.count, ends);
  for (size_t digit = 0, total = 0; digit < digits; ++digit)
    total += std::exchange(ends[digit], total);
  bucket.scatter(0, bucket.count, ends);
  // Runs of small buckets are finished together.
  size_t done = 0;
  for (size_t digit = 0, begin = 0; digit < digits; begin = ends[digit++]) {
    if (ends[digit] - begin <= kFewEnoughToInsert) continue;
    insert_each(bucket.part(done, begin), bucket.end_bit);
    sort_alone(bucket.part(begin, ends[digit]));
    done = ends[digit];
  }
  insert_each(bucket.part(done, bucket.count), bucket.end_bit);
}

// One pass on all threads. Each places its share behind lower digits and earlier threads.
std::vector<Bucket> split_together(const Bucket& bucket) {
  const size_t digits = size_t{1} << bucket.digit_bits();
  std::vector<Counters> places(omp_get_max_threads());
  std::vector<Bucket> parts;
#pragma omp parallel
  {
    const int threads = omp_get_num_threads();
    const int thread = omp_get_thread_num();
    const size_t begin = bucket.count * thread / threads;
    const size_t end = bucket.count * (thread + 1) / threads;
    bucket.count_digits(begin, end, places[thread]);
#pragma omp barrier
#pragma omp single
    for (size_t digit = 0, total = 0; digit < digits; ++digit) {
      const size_t first = total;
      for (int other = 0; other < threads; ++other)
        total += std::exchange(places[other][digit], total);
      if (total > first) parts.push_back(bucket.part(first, total));
    }
    bucket.scatter(begin, end, places[thread]);
  }
  return parts;
}

}  // namespace

void cpu_radix_sort(KeyValueArrays prev, KeyValueArrays next, size_t count, int begin_bit,
                    int end_bit) {
  const size_t threads = omp_get_max_threads();
  const size_t largest_task = threads == 1 ? count : std::max(kLeastShared, count / (4 * threads));
  std::vector<Bucket> tasks;
  for (std::vector<Bucket> open{{prev, next, count, begin_bit, end_bit, true}}; !open.empty();) {
    const Bucket bucket = open.back();
    open.pop_back();
    if (bucket.count <= largest_task || !needs_a_pass(bucket)) {
      tasks.push_back(bucket);
      continue;
    }
    const std::vector<Bucket> parts = split_together(bucket);
    open.insert(open.end(), parts.rbegin(), parts.rend());
  }
#pragma omp parallel for schedule(guided) if (tasks.size() > 1)
  for (const Bucket& task : tasks) sort_alone(task);
}

}  // namespace weft
