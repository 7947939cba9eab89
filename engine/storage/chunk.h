// A sealed run of one shard's rows, column by column. It never changes, so records share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/bytes.h"
#include "base/digest.h"
#include "base/memory.h"
#include "program/column_view.h"
#include "types/type.h"
#include "types/value.h"

namespace hotshard {

inline bool test_bit(const uint8_t* bits, uint32_t index) {
  return ((bits[index >> 3U] >> (index & 7U)) & 1U) != 0;
}

inline void set_bit(uint8_t* bits, uint32_t index) { bits[index >> 3U] |= 1U << (index & 7U); }

/// Stands for any column that a chunk lacks because it was added to the table later.
ColumnView all_null_view();
/// What ColumnView::nulls is without NULLs, and ColumnView::codes without a dictionary.
const uint8_t* shared_zero_bits();
const std::byte* shared_identity_codes();

struct ChunkColumn {
  [[nodiscard]] bool is_null(uint32_t row) const { return test_bit(view.nulls, row); }
  /// An integer, or a float's bits.
  [[nodiscard]] int64_t word(uint32_t row) const {
    const std::byte* at = view.codes + (row * view.width);
    switch (view.width) {
      case 0: return view.base;
      case 1: return view.base + load<uint8_t>(at);
      case 2: return view.base + load<uint16_t>(at);
      case 4: return view.base + load<uint32_t>(at);
      default: return static_cast<int64_t>(view.base + load<uint64_t>(at));
    }
  }
  [[nodiscard]] Bytes bytes(uint32_t row) const {
    const uint32_t* offset = view.offsets + word(row);
    return {view.heap + offset[0], offset[1] - offset[0]};
  }
  /// It is not NULL.
  [[nodiscard]] ValueView value_view(uint32_t row) const;
  [[nodiscard]] Value value(uint32_t row) const;
  [[nodiscard]] uint64_t hash(uint32_t row) const;

  Type type;  ///< `unknown` where the chunk has no column of this storage id
  ColumnView view = all_null_view();
  uint32_t nulls = 0;
  Bounds bounds{INT64_MAX, INT64_MIN};  ///< as in ColumnSummary
  uint64_t value_bytes = 0;             ///< of all rows, were they not encoded
  /// The registers of a DistinctSketch, or null in a chunk too small to be worth their memory.
  const uint8_t* sketch = nullptr;
  Block memory;
};

struct Chunk {
  /// Null for a column that is all NULL because the chunk lacks it.
  [[nodiscard]] const ChunkColumn* column(uint32_t storage_id) const {
    const bool present =
        storage_id < columns.size() && columns[storage_id].type.id != TypeId::unknown;
    return present ? &columns[storage_id] : nullptr;
  }
  [[nodiscard]] uint64_t bytes() const;

  uint32_t rows = 0;
  std::vector<ChunkColumn> columns;           ///< by storage id
  mutable std::optional<ContentName> name{};  ///< of its image, once that has been worked out
};

using ChunkPointer = std::shared_ptr<const Chunk>;

}  // namespace hotshard
