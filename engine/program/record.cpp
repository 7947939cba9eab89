#include "program/record.h"

#include <algorithm>

namespace hotshard {
namespace {

/// Fewer than this many are not worth a merge.
constexpr uint32_t least_absorbed_records = 4;

struct RowCounts {
  uint64_t added = 0;
  uint64_t deleted = 0;
};

RowCounts count_rows(const RecordSummary& record) {
  RowCounts counts;
  for (const ShardSummary& shard : record.shards) {
    counts.added += shard.rows + shard.deleted_rows;
    counts.deleted += shard.deleted_rows;
  }
  return counts;
}

}  // namespace

RecordSummary combine_summaries(std::span<const RecordSummary> of_nodes, bool replicated) {
  RecordSummary total;
  if (replicated && !of_nodes.empty()) return of_nodes.front();
  for (const RecordSummary& part : of_nodes) {
    total.id = part.id;
    total.shards.resize(std::max(total.shards.size(), part.shards.size()));
    total.columns.resize(std::max(total.columns.size(), part.columns.size()));
  }
  for (const RecordSummary& part : of_nodes) {
    for (size_t i = 0; i < part.shards.size(); ++i) {
      total.shards[i].rows += part.shards[i].rows;
      total.shards[i].bytes += part.shards[i].bytes;
      total.shards[i].chunks += part.shards[i].chunks;
      total.shards[i].deleted_rows += part.shards[i].deleted_rows;
    }
    const ColumnSummary absent{.nulls = count_rows(part).added};
    for (size_t i = 0; i < total.columns.size(); ++i) {
      const ColumnSummary& column = i < part.columns.size() ? part.columns[i] : absent;
      ColumnSummary& sum = total.columns[i];
      sum.nulls += column.nulls;
      sum.bounds = {std::min(sum.bounds.min, column.bounds.min),
                    std::max(sum.bounds.max, column.bounds.max)};
    }
  }
  return total;
}

uint32_t records_to_absorb(std::span<const std::shared_ptr<const RecordSummary>> records) {
  RowCounts table;
  for (const auto& record : records) {
    const RowCounts counts = count_rows(*record);
    table.added += counts.added;
    table.deleted += counts.deleted;
  }
  if (table.deleted * 3 > table.added) return records.size();

  // A record joins only those that together are about its size. So a table has a logarithmic number
  // of records, and a row is copied a logarithmic number of times before its chunk is full.
  uint32_t count = 0;
  uint64_t rows = 0;
  for (auto record = records.rbegin(); record != records.rend(); ++record, ++count) {
    const RowCounts counts = count_rows(**record);
    const uint64_t size = std::max<uint64_t>(1, counts.added + counts.deleted);
    if (count > 0 && size > std::max<uint64_t>(2 * rows, least_absorbed_records)) break;
    rows += size;
  }
  return count >= least_absorbed_records ? count : 0;
}

}  // namespace hotshard
