// Collects one column's values for a chunk, and then chooses their encoding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "storage/chunk.h"
#include "storage/store.h"
#include "types/field.h"

namespace hotshard {

class ColumnBuilder {
 public:
  ColumnBuilder(Store& store, Type type) : store_(&store), type_(type), form_(form_of(type)) {}

  /// The field is in the column's stored form.
  void append(const Field& field, std::span<const std::byte* const> rows);
  /// Those rows of a chunk's column, or NULLs when there is none.
  void append(const ChunkColumn* column, std::span<const uint16_t> rows);

  /// Leaves the builder empty, with its buffers kept for the next chunk.
  ChunkColumn seal();

 private:
  template <class Read>
  void append_words(uint32_t count, Read read);
  template <class Read>
  void append_bytes(uint32_t count, Read read);
  void reserve(Block& buffer, size_t used_bytes, size_t wanted_bytes);

  void seal_words(ChunkColumn& column);
  void seal_bytes(ChunkColumn& column);

  Store* store_;
  Type type_;
  Form form_;
  uint32_t rows_ = 0;
  std::vector<uint16_t> null_rows_;
  Block values_;  ///< a 64-bit word per row or, for the bytes form, a 32-bit offset and one more
  Block heap_;
  uint32_t heap_bytes_ = 0;
};

}  // namespace hotshard
