#include <fmt/core.h>
#include <malloc.h>
#include <omp.h>

#include <cstring>
#include <limits>
#include <new>
#include <numeric>
#include <utility>

#include "libgadget/core/error.h"
#include "libgadget/core/search.h"
#include "libgadget/core/stopwatch.h"
#include "libgadget/device/cpu_fft.h"
#include "libgadget/device/device.h"

namespace weft {
namespace {

constexpr std::align_val_t kAlignment{64};
// Vector loads may run this far past the end of a buffer.
constexpr size_t kPadding = 64;

// A counting sort's two passes: each thread counts its share of the items by bin, and then places
// them behind those of lower bins and of earlier threads.
template <class BinOf, class Place>
void place_stably(size_t count, size_t bins, BinOf bin_of, Place place) {
  std::vector<uint32_t> offsets(bins * omp_get_max_threads());
#pragma omp parallel if (count >= 4096)
  {
    const size_t threads = omp_get_num_threads();
    const size_t thread = omp_get_thread_num();
    const size_t begin = count * thread / threads;
    const size_t end = count * (thread + 1) / threads;
    uint32_t* own = &offsets[thread * bins];
    for (size_t i = begin; i < end; ++i) ++own[bin_of(i)];
#pragma omp barrier
#pragma omp single
    for (size_t bin = 0, total = 0; bin < bins; ++bin) {
      for (size_t other = 0; other < threads; ++other) {
        total += std::exchange(offsets[other * bins + bin], total);
      }
    }
    for (size_t i = begin; i < end; ++i) place(i, own[bin_of(i)]++);
  }
}

template <class Move>
void for_each_word(const RecordLayout& layout, IndexList rows, Move move) {
#pragma omp parallel if (rows.size() >= kLeastThreadedCount)
  {
    const KernelScope scope;
#pragma omp for
    for (size_t record = 0; record < rows.size(); ++record) {
      size_t position = record * layout.words;
      for (const auto& field : std::span(layout.fields.data(), layout.field_count)) {
        uint32_t* element = field.column + size_t{rows[record]} * field.words;
        for (int word = 0; word < field.words; ++word) move(element[word], position++);
      }
    }
  }
}

class CpuDevice final : public Device {
 public:
  CpuDevice() : Device(false) {
    // Makes malloc a pool: memory handed back to the system would be faulted in anew every step.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
  }

  std::string name() const override {
    const int threads = omp_get_max_threads();
    return fmt::format("CPU, {} thread{}", threads, threads == 1 ? "" : "s");
  }

  void* allocate(size_t bytes) override {
    void* memory = operator new(bytes + kPadding, kAlignment);
    held_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, held_bytes_);
    return memory;
  }
  void release(void* memory, size_t bytes) noexcept override {
    operator delete(memory, kAlignment);
    held_bytes_ -= bytes;
  }
  size_t peak_bytes() const override { return peak_bytes_; }

  void copy_bytes(void* to, const void* from, size_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  void fill_bytes(void* to, uint8_t value, size_t bytes) override {
    constexpr size_t kChunk = size_t{1} << 20;
#pragma omp parallel for if (bytes > kChunk)
    for (size_t first = 0; first < bytes; first += kChunk) {
      std::memset(static_cast<std::byte*>(to) + first, value, std::min(kChunk, bytes - first));
    }
  }
  std::span<std::byte> staging(size_t bytes) override {
    staging_.resize(bytes);
    return staging_;
  }
  void synchronize() override {}

  bool radix_sort(View<uint64_t> prev_keys, View<uint64_t> next_keys, View<uint32_t> prev_values,
                  View<uint32_t> next_values, int begin_bit, int end_bit) override {
    const int passes = ceil_div(end_bit - begin_bit, prev_keys.size() < 4096 ? 8 : 11);
    const int digit_bits = ceil_div(end_bit - begin_bit, passes);
    bool in_next = false;
    for (int shift = begin_bit; shift < end_bit; shift += digit_bits) {
      const uint64_t mask = (uint64_t{1} << std::min(digit_bits, end_bit - shift)) - 1;
      place_stably(
          prev_keys.size(), mask + 1, [=](size_t i) { return prev_keys.data()[i] >> shift & mask; },
          [=](size_t i, size_t place) {
            next_keys.data()[place] = prev_keys.data()[i];
            next_values.data()[place] = prev_values.data()[i];
          });
      std::swap(prev_keys, next_keys);
      std::swap(prev_values, next_values);
      in_next = !in_next;
    }
    return in_next;
  }

  void exclusive_sum(View<uint32_t> values) override {
    std::exclusive_scan(values.data(), values.data() + values.size(), values.data(), 0U);
  }

  void select(View<const uint8_t> values, uint8_t threshold, View<uint32_t> indices,
              View<uint32_t> count) override {
    uint32_t found = 0;
    // Without a branch on the value, which would be mispredicted half of the time.
    for (uint32_t i = 0; i < values.size() && found < indices.size(); ++i) {
      indices.data()[found] = i;
      found += values.data()[i] >= threshold ? 1 : 0;
    }
    *count.data() = found;
  }

  std::vector<uint64_t> histogram(View<const uint8_t> values) override {
    std::vector<uint64_t> counts(kHistogramBins);
    for (const uint8_t value : std::span(values.data(), values.size())) ++counts[value];
    return counts;
  }

  void pack(const RecordLayout& layout, IndexList rows, View<uint32_t> records) override {
    for_each_word(layout, rows, [=](uint32_t word, size_t at) { records[at] = word; });
  }
  void unpack(const RecordLayout& layout, IndexList rows, View<const uint32_t> records) override {
    for_each_word(layout, rows, [=](uint32_t& word, size_t at) { word = records[at]; });
  }

  std::unique_ptr<LocalFft> plan_planes(size_t size, size_t planes) override {
    return plan_fftw_planes(size, planes);
  }
  std::unique_ptr<LocalFft> plan_columns(size_t size, size_t columns) override {
    return plan_fftw_columns(size, columns);
  }

  const char* switch_phase(const char* phase) override {
    seconds_[phase_] += std::exchange(phase_clock_, {}).seconds();
    return std::exchange(phase_, phase);
  }
  PhaseSeconds phase_seconds() override {
    switch_phase(phase_);
    return seconds_;
  }

 private:
  size_t held_bytes_ = 0;
  size_t peak_bytes_ = 0;
  std::vector<std::byte> staging_;
  const char* phase_ = kNoPhase;
  Stopwatch phase_clock_;
  PhaseSeconds seconds_;
};

}  // namespace

std::unique_ptr<Device> make_cpu_device() { return std::make_unique<CpuDevice>(); }

#if !WEFT_WITH_CUDA
int visible_gpu_count() { return 0; }

std::unique_ptr<Device> make_gpu_device(int /*index*/) {
  throw InputError("this build has no CUDA back end; build again with nvcc on the PATH");
}
#endif

}  // namespace weft
