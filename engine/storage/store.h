// Records as a query reads and writes them, under the node's one memory budget. The databases that
// are neither stored nor replicated share the node's own Store. Any other keeps its data on a Shelf
// (storage/shelf.h), and lends each query a Store with the shards that it is to read.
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

/// Deleted rows of one chunk.
struct Deletions {
  /// A bit per row. It includes what earlier records deleted, so a scan reads only the latest.
  std::shared_ptr<const Block> bits;
  uint32_t rows = 0;  ///< that no earlier record deleted

  void add(const Deletions& later) { *this = {later.bits, rows + later.rows}; }
};

struct RecordPart;

struct Record {
  std::vector<std::vector<ChunkPointer>> chunks;  ///< by shard, in order of arrival
  /// Of its own chunks and earlier records', by the id of the chunk's row 0.
  std::map<int64_t, Deletions> deleted;
  std::vector<RecordPart> parts{};  ///< by oid: see storage/partition_writer.h
};

struct RecordPart {
  uint32_t table = 0;
  Record record;
};

class Store {
 public:
  /// A heap ends at 4 GB. This leaves the default node_memory_limit to queries, and a margin.
  static constexpr uint64_t default_budget_bytes = uint64_t{2560} << 20U;
  /// Deleting and merging may pass the budget by this part of it, so that a full node can be
  /// emptied.
  static constexpr uint64_t reserve_share = 16;
  static_assert(default_budget_bytes / reserve_share > 4 * merge_piece_bytes);

  explicit Store(uint64_t budget_bytes = default_budget_bytes)
      : budget_bytes_(budget_bytes),
        memory_(std::make_shared<MemoryTracker>("stored tables", nullptr,
                                                budget_bytes + (budget_bytes / reserve_share))) {}

  /// An empty one under the same budget, whose chunks will be sent elsewhere.
  [[nodiscard]] Store for_shelf() const;
  [[nodiscard]] bool is_for_shelf() const { return is_for_shelf_; }

  void add(RecordId id, Record record);
  /// An id that this node never got is ignored. A running scan keeps the chunks that it needs.
  void drop(RecordId id) { records_.erase(id); }
  void clear() { records_.clear(); }
  /// Null if it is missing.
  [[nodiscard]] const Record* find(RecordId id) const;
  /// Every node of a database has a part of each of its records, if only an empty one. So one that
  /// is missing fails with XX001, and never reads as no rows.
  [[nodiscard]] const Record& at(RecordId id) const;

  /// Memory for table data. Past the reserve, fails with 53100 and says what to do.
  Block allocate(size_t size);
  /// Fails in the same way past the budget. Whatever adds rows calls it.
  void check_budget() const;
  MemoryTracker& memory() { return *memory_; }

 private:
  [[noreturn]] void fail_full() const;

  uint64_t budget_bytes_;
  std::shared_ptr<MemoryTracker> memory_;
  bool is_for_shelf_ = false;
  std::unordered_map<RecordId, Record> records_;
};

/// A chunk as one list of records sees it.
struct LiveChunk {
  [[nodiscard]] uint32_t rows() const { return chunk->rows - deleted.rows; }
  /// Null without deleted rows.
  [[nodiscard]] const uint8_t* deleted_bits() const {
    return deleted.bits ? reinterpret_cast<const uint8_t*>(deleted.bits->data()) : nullptr;
  }
  [[nodiscard]] bool is_deleted(uint32_t row) const {
    return deleted.bits && test_bit(deleted_bits(), row);
  }
  /// As Chunk::column, by the storage id that the table being read has for it.
  [[nodiscard]] const ChunkColumn* column(uint32_t storage_id) const {
    const bool is_renumbered = origin != nullptr && !origin->storage_ids.empty();
    return chunk->column(is_renumbered ? origin->storage_ids[storage_id] : storage_id);
  }

  ChunkPointer chunk;
  uint32_t shard = 0;
  int64_t first_row_id = 0;
  Deletions deleted{};  ///< by all the records
  const RecordOrigin* origin = nullptr;
};

/// This node's chunks of those records, by shard and then in order of arrival.
std::vector<LiveChunk> live_chunks(const Store& store, std::span<const RecordId> records,
                                   std::span<const RecordOrigin> origins = {});

}  // namespace hotshard
