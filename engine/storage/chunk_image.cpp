#include "storage/chunk_image.h"

#include <cstring>

#include "base/codec.h"

namespace hotshard {
namespace {

/// Where a pointer of a column leads: 0 is where it leads in a column of NULLs, 1 to the shared
/// array of its kind, and any other number that less 2 into the column's own block.
template <class T>
void code_pointer(Codec& codec, const Block& block, const T*& pointer, const T* shared) {
  const auto* at = reinterpret_cast<const std::byte*>(pointer);
  const bool is_inside = at >= block.data() && at < block.data() + block.size();
  uint32_t place = is_inside ? 2 + (at - block.data()) : pointer != nullptr && pointer == shared;
  codec(place);
  if (!codec.is_reading || place == 0) return;
  if (place >= 2 + block.size()) fail_damaged("A column points outside itself.");
  pointer = place == 1 ? shared : reinterpret_cast<const T*>(block.data() + (place - 2));
}

/// A type's definition is left out: values describe themselves. Only reading needs the store.
void code_column(Codec& codec, ChunkColumn& column, Store* store) {
  Type& type = column.type;
  codec(type.id);
  if (type.id == TypeId::unknown) return;
  ColumnView& view = column.view;
  uint32_t size = column.memory.size();
  codec(type.length, type.scale, type.element, column.nulls, column.bounds.min, column.bounds.max,
        column.value_bytes, view.base, view.width, view.entries, size);
  if (store != nullptr) column.memory = store->allocate(size);
  code_pointer(codec, column.memory, view.codes, shared_identity_codes());
  code_pointer(codec, column.memory, view.nulls, shared_zero_bits());
  code_pointer<uint32_t>(codec, column.memory, view.offsets, nullptr);
  code_pointer<char>(codec, column.memory, view.heap, nullptr);
  code_pointer<uint8_t>(codec, column.memory, column.sketch, nullptr);
}

void code_head(Codec& codec, Chunk& chunk, Store* store) {
  codec(chunk.rows);
  const size_t columns = codec.count(chunk.columns.size());
  if (codec.is_reading) chunk.columns.resize(columns);
  for (ChunkColumn& column : chunk.columns) code_column(codec, column, store);
}

}  // namespace

ChunkImage::ChunkImage(const Chunk& chunk) {
  Codec codec;
  code_head(codec, const_cast<Chunk&>(chunk), nullptr);
  head_ = std::move(codec.bytes);
  parts.emplace_back(head_);
  for (const ChunkColumn& column : chunk.columns) {
    if (column.memory.size() == 0) continue;
    parts.emplace_back(reinterpret_cast<const char*>(column.memory.data()), column.memory.size());
  }
}

const ContentName& name_of(const Chunk& chunk) {
  if (!chunk.name) chunk.name = name_content(ChunkImage(chunk).parts);
  return *chunk.name;
}

ChunkPointer read_chunk(Store& store, const ContentName& name, std::string_view image) {
  auto chunk = std::make_shared<Chunk>();
  Codec codec(image);
  code_head(codec, *chunk, &store);
  for (const ChunkColumn& column : chunk->columns) {
    const std::string_view bytes = codec.take(column.memory.size());
    if (!bytes.empty()) std::memcpy(column.memory.data(), bytes.data(), bytes.size());
  }
  chunk->name = name;
  return chunk;
}

}  // namespace hotshard
