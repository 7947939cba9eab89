#include "storage/scan_cursor.h"

#include <algorithm>

namespace hotshard {
namespace {

bool may_hold(const LiveChunk& chunk, const ScanSpec& spec, const ChunkRange& range) {
  const ChunkColumn* column = chunk.column(spec.columns[range.column].storage_id);
  return column != nullptr && std::max(column->bounds.min, range.bounds.min) <=
                                  std::min(column->bounds.max, range.bounds.max);
}

}  // namespace

ScanCursor::ScanCursor(const Store& store, const ScanSpec& spec)
    : spec_(&spec),
      chunks_(live_chunks(store, spec.records, spec.origins)),
      views_(spec.columns.size()),
      bounds_(spec.columns.size()) {
  std::erase_if(chunks_, [&](const LiveChunk& live) {
    const bool unwanted = spec.shards && !spec.replicated &&
                          std::count(spec.shards->begin(), spec.shards->end(), live.shard) == 0;
    return unwanted || live.rows() == 0;
  });
}

const ScannedChunk* ScanCursor::next() {
  while (next_ < chunks_.size()) {
    const LiveChunk& live = chunks_[next_++];
    const Chunk& chunk = *live.chunk;
    if (!std::all_of(spec_->ranges.begin(), spec_->ranges.end(),
                     [&](const ChunkRange& range) { return may_hold(live, *spec_, range); })) {
      ++pruned_chunks_;
      continue;
    }
    for (size_t i = 0; i < views_.size(); ++i) {
      const uint32_t storage_id = spec_->columns[i].storage_id;
      if (storage_id == static_cast<uint32_t>(hidden_table)) {
        views_[i] = all_null_view();
        views_[i].base = live.origin->table;
        continue;
      }
      const ChunkColumn* column = live.column(storage_id);
      views_[i] = column != nullptr ? column->view : all_null_view();
      bounds_[i] = column != nullptr ? column->bounds : Bounds{1, 0};
    }
    current_ = {.rows = chunk.rows,
                .shard = live.shard,
                .first_row_id = live.first_row_id,
                .columns = views_.data(),
                .bounds = bounds_.data(),
                .deleted = live.deleted_bits()};
    return &current_;
  }
  return nullptr;
}

}  // namespace hotshard
