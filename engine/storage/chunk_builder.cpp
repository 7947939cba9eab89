#include "storage/chunk_builder.h"

#include <algorithm>

#include "storage/chunk_image.h"

namespace hotshard {
namespace {

/// A table of many columns gets shorter chunks, so that a write holds no more values than this for
/// one shard.
constexpr uint32_t max_chunk_values = 2U << 20U;

}  // namespace

uint64_t text_bytes_of(const Chunk& chunk) {
  uint64_t total = 0;
  for (const ChunkColumn& column : chunk.columns) {
    if (form_of(column.type) == Form::bytes) total += column.value_bytes;
  }
  return total;
}

ChunkBuilder::ChunkBuilder(Store& store, std::vector<StoredColumn> columns)
    : names_chunks_(store.is_for_shelf()),
      columns_(std::move(columns)),
      row_limit_(std::min<uint32_t>(max_chunk_rows, max_chunk_values / (columns_.size() + 1))) {
  builders_.reserve(columns_.size());
  for (const StoredColumn& column : columns_) builders_.emplace_back(store, column.type);
}

uint32_t ChunkBuilder::append(const RowLayout& layout, std::span<const std::byte* const> rows) {
  std::vector<uint32_t> text_offsets;
  for (size_t i = 0; i < builders_.size(); ++i) {
    if (layout.fields[i].form == Form::bytes) text_offsets.push_back(layout.fields[i].offset);
  }
  const uint32_t most = std::min<uint32_t>(rows.size(), row_limit_ - rows_);
  uint32_t count = 0;
  for (; count < most && text_bytes_ < text_limit_bytes; ++count) {
    for (const uint32_t offset : text_offsets)
      text_bytes_ += load<Bytes>(rows[count] + offset).size();
  }
  for (size_t i = 0; i < builders_.size(); ++i) {
    builders_[i].append(layout.fields[i], rows.first(count));
  }
  rows_ += count;
  return count;
}

bool ChunkBuilder::has_room_for(const LiveChunk& live) const {
  return rows_ == 0 || (rows_ + live.rows() <= row_limit_ &&
                        text_bytes_ + text_bytes_of(*live.chunk) <= text_limit_bytes);
}

void ChunkBuilder::append(const LiveChunk& live) {
  std::vector<uint16_t> rows;
  rows.reserve(live.rows());
  for (uint32_t row = 0; row < live.chunk->rows; ++row) {
    if (!live.is_deleted(row)) rows.push_back(row);
  }
  for (size_t i = 0; i < builders_.size(); ++i) {
    builders_[i].append(live.chunk->column(columns_[i].storage_id), rows);
  }
  rows_ += rows.size();
  text_bytes_ += text_bytes_of(*live.chunk);
}

ChunkPointer ChunkBuilder::seal_step() {
  if (!sealed_) {
    sealed_ = std::make_shared<Chunk>();
    sealed_->rows = rows_;
    uint32_t storage_ids = 0;
    for (const StoredColumn& column : columns_)
      storage_ids = std::max(storage_ids, column.storage_id + 1);
    sealed_->columns.resize(storage_ids);
  }
  for (uint32_t values = 0; values < max_chunk_rows && sealed_columns_ < builders_.size();) {
    sealed_->columns[columns_[sealed_columns_].storage_id] = builders_[sealed_columns_].seal();
    ++sealed_columns_;
    values += rows_;
  }
  if (sealed_columns_ < builders_.size()) return nullptr;
  rows_ = 0;
  text_bytes_ = 0;
  sealed_columns_ = 0;
  // Here it is one bounded step, over bytes that are still in the cache.
  if (names_chunks_) name_of(*sealed_);
  return std::move(sealed_);
}

}  // namespace hotshard
