#include "leader/keeping/record_space.h"

#include <algorithm>
#include <utility>

#include "storage/store.h"

namespace hotshard {
namespace {

/// A row id has room for no more, and its sign stays clear.
constexpr RecordId max_record_id =
    (RecordId{1} << (63 - RowAddress::shard_bits - RowAddress::chunk_bits - RowAddress::row_bits)) -
    1;
static_assert(max_nodes * ShardMap::shards_per_node <= 1U << RowAddress::shard_bits);
static_assert(max_chunk_rows <= 1U << RowAddress::row_bits);

}  // namespace

ShardSet shards_of(const RecordSummary& record) {
  ShardSet shards = 0;
  for (size_t shard = 0; shard < record.shards.size(); ++shard) {
    if (record.shards[shard].chunks + record.shards[shard].deleted_rows > 0)
      shards |= ShardSet{1} << shard;
  }
  return shards;
}

std::shared_ptr<RecordSummary> RecordSpace::make(uint32_t nodes, bool is_everywhere) {
  if (last_record >= max_record_id) {
    fail("54000", concat(id == 0 ? "these workers have taken their" : "this database has taken its",
                         " limit of ", max_record_id, " writes"));
  }
  return revive({.id = ++last_record}, nodes, is_everywhere);
}

std::shared_ptr<RecordSummary> RecordSpace::revive(RecordSummary summary, uint32_t nodes,
                                                   bool is_everywhere) {
  ensure(nodes >= 1 && nodes <= max_nodes, "a record within the pool");
  const RecordId number = summary.id;
  ensure(number <= last_record && !records_.contains(number), "an id of its own for each record");
  const auto drop = [space = shared_from_this(), number](const RecordSummary* record) {
    space->bury(*record, number);
    delete record;
  };
  const std::shared_ptr<RecordSummary> record(new RecordSummary(std::move(summary)), drop);
  records_.emplace(number, Entry{record, nodes, is_everywhere});
  return record;
}

void RecordSpace::bury(const RecordSummary& record, RecordId number) {
  for (uint32_t node = 0; id == 0 && node < records_.at(number).nodes; ++node)
    dropped[node].push_back(number);
  has_deaths = true;
  for (const ShardSummary& shard : record.shards) dead_bytes += shard.bytes;
  // A write that failed has no summary, and may have left any amount.
  if (record.shards.empty()) dead_bytes += merge_piece_bytes;
  records_.erase(number);
  offers_.erase(number);
}

void RecordSpace::note_offer(RecordId record, Address from, std::string pieces) {
  if (is_stored && records_.contains(record)) offers_[record].push_back({from, std::move(pieces)});
}

std::vector<RecordSpace::Offer> RecordSpace::take_offers(RecordId record) {
  auto taken = offers_.extract(record);
  return taken ? std::move(taken.mapped()) : std::vector<Offer>();
}

const RecordSpace::Entry* RecordSpace::find(RecordId record) const {
  const auto found = records_.find(record);
  return found == records_.end() ? nullptr : &found->second;
}

Liveness RecordSpace::liveness() const {
  Liveness liveness{last_record};
  for (const auto& [record, entry] : records_) liveness.records.push_back(record);
  return liveness;
}

ShardSet RecordSpace::used_shards() const {
  ShardSet used = 0;
  for (const auto& [record, entry] : records_) {
    const ShardSet shards = shards_of(*entry.summary.lock());
    const ShardSet all = ~ShardSet{0} >> (every_shard - (entry.nodes * ShardMap::shards_per_node));
    used |= entry.is_everywhere && shards != 0 ? all : shards;
  }
  return used;
}

uint32_t RecordSpace::most_nodes() const {
  uint32_t most = 0;
  for (const auto& [record, entry] : records_) most = std::max(most, entry.nodes);
  return most;
}

}  // namespace hotshard
