// One node's records, of every database in the pool, under one memory budget.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/memory.h"
#include "program/record.h"
#include "storage/chunk.h"

namespace hotshard {

/// A row id is its record, shard, chunk number and row number, from the high bits to the low. So
/// it is unique in its table, and the same on each copy of a replicated row.
struct RowAddress {
  static constexpr uint32_t row_bits = 15;
  static constexpr uint32_t chunk_bits = 14;
  static constexpr uint32_t shard_bits = 6;

  static RowAddress of(int64_t row_id);
  [[nodiscard]] int64_t row_id() const;

  RecordId record = 0;
  uint32_t shard = 0;
  uint32_t chunk = 0;
  uint32_t row = 0;
};

struct Record {
  std::vector<std::vector<ChunkPointer>> chunks;  ///< by shard, in order of arrival
  /// Rows of earlier records: by the id of a chunk's row 0, the row numbers. No row is deleted
  /// twice in one list of records.
  std::map<int64_t, std::vector<uint16_t>> deleted;
};

class Store {
 public:
  /// A heap ends at 4 GB. This leaves the default node_memory_limit to queries, and a margin.
  static constexpr uint64_t default_budget_bytes = uint64_t{2560} << 20U;

  explicit Store(uint64_t budget_bytes = default_budget_bytes)
      : memory_("stored tables", nullptr, budget_bytes) {}

  void add(RecordId id, Record record);
  /// An id that this node never got is ignored. A running scan keeps the chunks that it needs.
  void drop(RecordId id) { records_.erase(id); }
  /// Null when this node holds nothing of the record.
  [[nodiscard]] const Record* find(RecordId id) const;

  /// Memory for table data. Past the budget, fails with 53100 and says what to do.
  Block allocate(size_t size);
  MemoryTracker& memory() { return memory_; }

 private:
  MemoryTracker memory_;
  std::unordered_map<RecordId, Record> records_;
};

/// A chunk as one list of records sees it.
struct LiveChunk {
  [[nodiscard]] uint32_t rows() const { return chunk->rows - deleted_rows; }
  [[nodiscard]] bool is_deleted(uint32_t row) const {
    return !deleted.empty() && test_bit(deleted.data(), row);
  }

  ChunkPointer chunk;
  uint32_t shard = 0;
  int64_t first_row_id = 0;
  uint32_t deleted_rows = 0;
  std::vector<uint8_t> deleted{};  ///< a bit per row, or empty
};

/// This node's chunks of those records, by shard and then in order of arrival.
std::vector<LiveChunk> live_chunks(const Store& store, std::span<const RecordId> records);

}  // namespace hotshard
