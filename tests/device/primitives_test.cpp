#include <algorithm>
#include <numeric>
#include <random>

#include "libgadget/device/sort.h"
#include "tests/device/kernels.h"
#include "tests/support.h"

namespace weft {
namespace {

// The last is more than a GPU's reduction covers in one stride.
constexpr size_t kSizes[] = {0, 1, 2, 257, 5001, 270001};

template <class T>
std::vector<T> random_values(size_t count, uint64_t mask = UINT64_MAX) {
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random() & mask);
  return values;
}

std::vector<uint32_t> rising(size_t count) {
  std::vector<uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

BOOST_AUTO_TEST_SUITE(primitives)

WEFT_DEVICE_TEST(for_each_visits_each_index_once) {
  for (const size_t size : kSizes) {
    Buffer<uint32_t> visits(context.device, size + 1);
    context.device.zero(visits.view());
    context.device.for_each(size, CountVisits{visits.view()});
    std::vector<uint32_t> expected(size, 1);
    expected.push_back(0);
    BOOST_TEST((context.device.download(visits.view()) == expected), size);
  }
}

WEFT_DEVICE_TEST(sort_is_stable_and_sees_only_its_bits) {
  for (const size_t size : kSizes) {
    for (const auto& bits : {std::pair{0, 64}, {0, 1}, {27, 40}, {60, 64}, {9, 9}}) {
      const auto keys = random_values<uint64_t>(size);
      const auto digits = [&](uint32_t i) {
        const int width = bits.second - bits.first;
        return width == 0 ? 0 : keys[i] << (64 - bits.second) >> (64 - width);
      };
      auto order = rising(size);
      Buffer<uint64_t> sorted(context.device, keys);
      Buffer<uint32_t> values(context.device, order);
      sort_pairs(context.device, sorted, values, bits.first, bits.second);
      std::ranges::stable_sort(order, {}, digits);
      std::vector<uint64_t> expected(size);
      for (size_t i = 0; i < size; ++i) expected[i] = keys[order[i]];
      BOOST_TEST((context.device.download(values.view()) == order), size << " " << bits.first);
      BOOST_TEST((context.device.download(sorted.view()) == expected), size << " " << bits.first);
    }
  }
}

WEFT_DEVICE_TEST(scan_and_reduce_match_the_standard_library) {
  for (const size_t size : kSizes) {
    auto values = random_values<uint32_t>(size);
    Buffer<uint32_t> buffer(context.device, values);
    const auto folded = context.device.reduce(size, SumAndMaximum{buffer.view()});
    BOOST_TEST(folded.sum == std::accumulate(values.begin(), values.end(), uint64_t{0}));
    BOOST_TEST(folded.maximum == (size == 0 ? 0 : std::ranges::max(values)));
    context.device.exclusive_sum(buffer.view());
    std::exclusive_scan(values.begin(), values.end(), values.begin(), 0U);
    BOOST_TEST((context.device.download(buffer.view()) == values), size);
  }
}

WEFT_DEVICE_TEST(select_and_histogram_match_a_loop) {
  Device& device = context.device;
  for (const size_t size : kSizes) {
    const auto values = random_values<uint8_t>(size, Device::kHistogramBins - 1);
    const Buffer<uint8_t> buffer(device, values);
    std::vector<uint64_t> counts(Device::kHistogramBins);
    for (const uint8_t value : values) ++counts[value];
    BOOST_TEST((device.histogram(buffer.view()) == counts), size);
    for (const uint8_t threshold : {0, 40, 64}) {
      auto chosen = rising(size);
      std::erase_if(chosen, [&](uint32_t i) { return values[i] < threshold; });
      for (const auto known : {std::optional<size_t>(), std::optional(chosen.size())}) {
        const auto found = select_at_least(device, buffer.view(), threshold, known);
        BOOST_TEST((device.download(found.view()) == chosen), size << " " << int{threshold});
      }
    }
  }
}

WEFT_DEVICE_TEST(records_hold_the_chosen_rows_and_no_others) {
  Device& device = context.device;
  for (const size_t size : {0, 1, 129, 1001}) {
    for (const int width : {1, 2, RecordLayout::kMaxWords - 1}) {
      const auto narrow_column = random_values<uint32_t>(size + 3);
      const auto wide_column = random_values<uint32_t>((size + 3) * width + 1);
      auto rows = rising(size + 3);
      std::shuffle(rows.begin(), rows.end(), std::mt19937(size));
      rows.resize(size);
      std::vector<uint32_t> expected;
      std::vector<uint32_t> restored(wide_column.size());
      for (const size_t row : rows) {
        expected.push_back(narrow_column[row]);
        for (size_t word = row * width; word < (row + 1) * width; ++word) {
          expected.push_back(restored[word] = wide_column[word]);
        }
      }

      Buffer<uint32_t> first(device, narrow_column);
      Buffer<uint32_t> second(device, wide_column);
      const Buffer<uint32_t> chosen(device, rows);
      auto layout = RecordLayout::of(first.view());
      layout.add(second.view(), width);
      Buffer<uint32_t> records(device, expected.size());
      device.pack(layout, chosen.view(), records.view());
      BOOST_TEST((device.download(records.view()) == expected), size << " " << width);
      device.zero(second.view());
      device.unpack(layout, chosen.view(), records.view());
      BOOST_TEST((device.download(second.view()) == restored), size << " " << width);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weft
