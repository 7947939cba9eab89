// Collects rows for one chunk, and seals it a column at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "program/program.h"
#include "storage/column_builder.h"

namespace hotshard {

class ChunkBuilder {
 public:
  ChunkBuilder(Store& store, std::vector<StoredColumn> columns);

  /// Takes rows until it is full, and returns how many. Where a chunk ends depends on its rows
  /// alone, so the copies of a replicated table agree on row ids.
  uint32_t append(const RowLayout& layout, std::span<const std::byte* const> rows);
  /// Takes the rows that are not deleted.
  void append(const LiveChunk& live);

  [[nodiscard]] uint32_t rows() const { return rows_; }
  [[nodiscard]] bool full() const { return rows_ >= row_limit_ || text_bytes_ >= text_limit_bytes; }
  [[nodiscard]] bool has_room_for(const LiveChunk& live) const;

  /// Seals a column, or several short ones. After the last it gives the chunk, and the builder is
  /// empty again.
  ChunkPointer seal_step();

  /// Bounds the memory of a write and the time of one seal_step, when values are long.
  static constexpr uint64_t text_limit_bytes = uint64_t{4} << 20U;

 private:
  bool names_chunks_;
  std::vector<StoredColumn> columns_;
  std::vector<ColumnBuilder> builders_;
  uint32_t row_limit_;
  uint32_t rows_ = 0;
  uint64_t text_bytes_ = 0;
  std::shared_ptr<Chunk> sealed_;
  size_t sealed_columns_ = 0;
};

/// The bytes of a chunk's values in bytes form, were they not encoded.
uint64_t text_bytes_of(const Chunk& chunk);

}  // namespace hotshard
