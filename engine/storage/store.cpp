#include "storage/store.h"

#include <algorithm>

#include "base/error.h"

namespace hotshard {

RowAddress RowAddress::of(int64_t row_id) {
  auto bits = static_cast<uint64_t>(row_id);
  const auto take = [&](uint32_t count) {
    const auto part = static_cast<uint32_t>(bits & ((1U << count) - 1));
    bits >>= count;
    return part;
  };
  RowAddress address;
  address.row = take(row_bits);
  address.chunk = take(chunk_bits);
  address.shard = take(shard_bits);
  address.record = bits;
  return address;
}

int64_t RowAddress::row_id() const {
  return static_cast<int64_t>(
      (((((record << shard_bits) | shard) << chunk_bits) | chunk) << row_bits) | row);
}

void Store::add(RecordId id, Record record) { records_.insert_or_assign(id, std::move(record)); }

Store Store::for_shelf() const {
  Store lent(budget_bytes_);
  lent.memory_ = memory_;
  lent.is_for_shelf_ = true;
  return lent;
}

const Record* Store::find(RecordId id) const {
  const auto found = records_.find(id);
  return found == records_.end() ? nullptr : &found->second;
}

const Record& Store::at(RecordId id) const {
  const Record* record = find(id);
  if (record == nullptr) fail("XX001", "a node lacks a part of a table's data");
  return *record;
}

Block Store::allocate(size_t size) {
  std::optional<Block> block = Block::try_allocate(*memory_, size);
  if (!block) fail_full();
  return std::move(*block);
}

void Store::check_budget() const {
  if (memory_->used_bytes() > budget_bytes_) fail_full();
}

void Store::fail_full() const {
  throw SqlError{
      .code = "53100",
      .message = "no room for more table data on a node",
      .detail = concat("Its tables may take ", budget_bytes_ >> 20U,
                       " MB. What was stored before is unchanged."),
      .hint = "Use more nodes, drop tables, or choose a distribution key that spreads the rows."};
}

std::vector<LiveChunk> live_chunks(const Store& store, std::span<const RecordId> records,
                                   std::span<const RecordOrigin> origins) {
  std::vector<std::pair<RecordId, const Record*>> held;
  size_t shards = 0;
  for (const RecordId id : records) {
    held.emplace_back(id, &store.at(id));
    shards = std::max(shards, held.back().second->chunks.size());
  }

  std::vector<LiveChunk> chunks;
  for (uint32_t shard = 0; shard < shards; ++shard) {
    for (size_t index = 0; index < held.size(); ++index) {
      const auto& [id, record] = held[index];
      if (shard >= record->chunks.size()) continue;
      RowAddress address{.record = id, .shard = shard};
      for (const ChunkPointer& chunk : record->chunks[shard]) {
        chunks.push_back({.chunk = chunk, .shard = shard, .first_row_id = address.row_id()});
        if (!origins.empty()) chunks.back().origin = &origins[index];
        ++address.chunk;
      }
    }
  }

  std::map<int64_t, Deletions> deleted;
  for (const auto& [id, record] : held) {
    for (const auto& [first_row_id, later] : record->deleted) deleted[first_row_id].add(later);
  }
  for (LiveChunk& live : chunks) {
    const auto found = deleted.find(live.first_row_id);
    if (found != deleted.end()) live.deleted = found->second;
  }
  return chunks;
}

}  // namespace hotshard
