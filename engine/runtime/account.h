// One plan operator's memory and counters on one worker, and the rule for when it must spill.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/memory.h"
#include "program/counters.h"
#include "runtime/heavy_keys.h"
#include "runtime/spill/spill_file.h"

namespace hotshard {

/// Of an operator's tracker, as MemoryTracker::refused_by gives it.
inline constexpr std::string_view work_mem_name = "work_mem";

struct QueryContext;
struct RowShape;

class Account {
 public:
  explicit Account(QueryContext& query);

  /// What the operator should plan to hold: work_mem, or less while a limit above it is near. It
  /// moves as other operators and queries take and return memory.
  [[nodiscard]] size_t budget_bytes() const;
  /// What is left of the budget.
  [[nodiscard]] size_t room_bytes() const;
  /// Whether to take this much more rather than spill. With enable_spill off it always is, and the
  /// allocation that passes a limit fails the query.
  [[nodiscard]] bool fits(size_t bytes) const { return !can_spill() || bytes <= room_bytes(); }
  [[nodiscard]] bool can_spill() const;
  /// A page size that is small beside the budget, so that a page more or less matters little.
  [[nodiscard]] size_t page_bytes() const;
  /// What to allocate ahead for a hash table with this estimate; 0 unless the session asks for it.
  [[nodiscard]] uint64_t estimated_bytes(double rows, const RowShape& shape) const;

  /// A buffer for reading a spilled page. One that a huge row needs counts against the query alone,
  /// as it did when the row first came, or an operator could not hold two such rows.
  Block allocate_read_buffer(size_t bytes);

  SpillStream open_stream();
  void write(SpillStream& stream, uint64_t offset, std::span<const std::byte> bytes);
  void append(SpillStream& stream, std::span<const std::byte> bytes) {
    write(stream, stream.size(), bytes);
  }
  void read(const SpillStream& stream, uint64_t offset, std::span<std::byte> into);

  HeavyKeys& watch_keys(const RowLayout& layout, uint32_t key_count);
  [[nodiscard]] OperatorCounters snapshot() const;

  MemoryTracker memory;
  OperatorCounters counters;
  /// What a table that serves the operator may still take, and so is no room.
  size_t promised_bytes = 0;

 private:
  QueryContext& query_;
  std::vector<std::unique_ptr<HeavyKeys>> sketches_;
};

/// All the write buffers of one operator stay within this, so that one step can flush them.
inline constexpr size_t max_buffers_bytes = size_t{4} << 20U;

/// Fails with 53200, and says so, when one row alone is too large for the tracker's limit.
void check_row_fits(MemoryTracker& memory, size_t bytes);

}  // namespace hotshard
