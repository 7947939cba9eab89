#include "runtime/account.h"

#include <algorithm>

#include "base/error.h"
#include "runtime/context.h"

namespace hotshard {
namespace {

/// The least work_mem. Every operator can make progress in this much.
constexpr uint64_t least_budget_bytes = 64 * 1024;
/// Sums of a few budgets then stay within a size_t.
constexpr uint64_t largest_budget_bytes = uint64_t{1} << 30U;
constexpr size_t largest_page_bytes = size_t{256} * 1024;
constexpr size_t pages_per_budget = 32;
constexpr size_t guessed_value_bytes = 32;
constexpr uint64_t huge_rows_per_limit = 12;

}  // namespace

Account::Account(QueryContext& query)
    : memory(std::string(work_mem_name), &query.memory, query.options.work_mem_bytes),
      query_(query) {}

size_t Account::budget_bytes() const {
  return std::clamp(memory.fair_share_bytes(), least_budget_bytes, largest_budget_bytes);
}

size_t Account::room_bytes() const {
  const size_t budget = budget_bytes();
  return budget - std::min<uint64_t>(budget, memory.used_bytes() + promised_bytes);
}

bool Account::can_spill() const { return query_.options.enable_spill; }

size_t Account::page_bytes() const {
  return std::min(budget_bytes() / pages_per_budget, largest_page_bytes);
}

uint64_t Account::estimated_bytes(double rows, const RowShape& shape) const {
  if (!query_.options.enable_estimate_hash_table_size) {
    return 0;
  }
  const size_t row_bytes = shape.stride + (shape.pointers.size() * guessed_value_bytes);
  const double most = can_spill() ? static_cast<double>(budget_bytes()) / 2 : 1e18;
  return static_cast<uint64_t>(std::min(rows * row_bytes, most));
}

Block Account::allocate_read_buffer(size_t bytes) {
  return {bytes > memory.limit_bytes() / huge_rows_per_limit ? query_.memory : memory, bytes};
}

SpillStream Account::open_stream() { return SpillStream(query_.environment.spill_file()); }

void Account::write(SpillStream& stream, uint64_t offset, std::span<const std::byte> bytes) {
  query_.spilled = true;
  counters.spill_bytes += bytes.size();
  stream.write(offset, bytes);
}

void Account::read(const SpillStream& stream, uint64_t offset, std::span<std::byte> into) {
  query_.spilled = true;
  stream.read(offset, into);
}

HeavyKeys& Account::watch_keys(const RowLayout& layout, uint32_t key_count) {
  return *sketches_.emplace_back(std::make_unique<HeavyKeys>(layout, key_count));
}

OperatorCounters Account::snapshot() const {
  OperatorCounters copy = counters;
  copy.memory_bytes = std::max(copy.memory_bytes, memory.peak_bytes());
  for (const auto& sketch : sketches_) {
    merge_hot_keys(copy.hot_keys, sketch->hot_keys());
  }
  return copy;
}

void check_row_fits(MemoryTracker& memory, size_t bytes) {
  // The reservation is bound to fail, and so records whose limit it was.
  if (bytes > memory.limit_bytes() && !memory.try_reserve(bytes)) {
    fail("53200", concat("out of memory: a single row of ", bytes,
                         " bytes is larger than work_mem (", memory.limit_bytes(), " bytes)"));
  }
}

}  // namespace hotshard
