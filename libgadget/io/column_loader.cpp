#include "libgadget/io/column_loader.h"

#include <fmt/format.h>
#include <omp.h>

#include <exception>

#include "libgadget/core/search.h"
#include "libgadget/io/checksum.h"

namespace weft {
namespace {

constexpr size_t kBatchBytes = size_t{1} << 24;

// What must be read for some rows: a checksum covers its whole block.
RowRange rows_to_read(const StoredColumn& column, RowRange rows) {
  if (column.checksums.empty()) return rows;
  return {rows.begin / kBlockRows * kBlockRows,
          std::min(column.rows, ceil_div(rows.end, kBlockRows) * kBlockRows)};
}

uint32_t sum_bytes(std::span<const std::byte> bytes) {
  uint32_t sum = 0;
  for (const std::byte byte : bytes) sum += std::to_integer<uint32_t>(byte);
  return sum;
}

// Of rows within one block.
uint32_t load_block(const StoredColumn& column, const RowReader& reader, RowRange rows,
                    const Conversion& conversion, std::vector<std::byte>& memory,
                    std::byte* converted) {
  const RowRange read = rows_to_read(column, rows);
  memory.resize(std::max(memory.size(), read.size() * column.row_bytes()));
  const std::span stored = std::span(memory).first(read.size() * column.row_bytes());
  reader.read(read, stored.data());
  const bool intact =
      column.checksums.empty() || checksum(stored) == column.checksums[read.begin / kBlockRows];

  const std::span wanted = stored.subspan((rows.begin - read.begin) * column.row_bytes(),
                                          rows.size() * column.row_bytes());
  column.scalar.to_native_order(wanted);
  // First, since a refusal here names the particle.
  conversion.apply(column.scalar, wanted.data(), rows, converted);
  if (!intact) {
    throw FileError(fmt::format(
        "{} is damaged: rows {} to {} fail their checksum. If you changed them on purpose, delete "
        "the dataset's attribute {}",
        column.place, read.begin, read.end - 1, kChecksumAttribute));
  }
  return column.byte_sum ? sum_bytes(wanted) : 0;
}

}  // namespace

uint64_t ColumnLoader::load(const StoredColumn& column, RowRange rows, const Conversion& conversion,
                            const RowSink& sink) {
  const uint64_t batch_rows =
      std::max<uint64_t>(1, kBatchBytes / (conversion.row_bytes() * kBlockRows)) * kBlockRows;
  uint64_t byte_sum = 0;
  for (uint64_t first = rows.begin / kBlockRows * kBlockRows; first < rows.end;
       first += batch_rows) {
    const RowRange batch = rows.overlap({first, first + batch_rows});
    const std::span<std::byte> converted = device_->staging(batch.size() * conversion.row_bytes());
    byte_sum += load_batch(column, batch, conversion, converted.data());
    sink(converted);
  }
  return byte_sum;
}

uint64_t ColumnLoader::load_batch(const StoredColumn& column, RowRange rows,
                                  const Conversion& conversion, std::byte* converted) {
  const RowReader reader(column, rows_to_read(column, rows));
  const uint64_t first_block = rows.begin / kBlockRows;
  std::vector<std::exception_ptr> failures(ceil_div(rows.end, kBlockRows) - first_block);
  blocks_.resize(omp_get_max_threads());
  uint64_t byte_sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : byte_sum) if (failures.size() > 1 && !column.produce)
  for (size_t block = 0; block < failures.size(); ++block) {
    const uint64_t first = (first_block + block) * kBlockRows;
    const RowRange own = rows.overlap({first, first + kBlockRows});
    try {
      byte_sum += load_block(column, reader, own, conversion, blocks_[omp_get_thread_num()],
                             converted + (own.begin - rows.begin) * conversion.row_bytes());
    } catch (...) {
      failures[block] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  return byte_sum;
}

}  // namespace weft
