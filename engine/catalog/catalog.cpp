#include "catalog/catalog.h"

#include <algorithm>

namespace hotshard {
namespace {

int64_t rows_of(const RecordSummary& record) {
  int64_t rows = 0;
  for (const ShardSummary& shard : record.shards) rows += shard.rows;
  return rows;
}

}  // namespace

int64_t Table::row_count() const {
  int64_t rows = 0;
  for (const auto& record : records) rows += rows_of(*record);
  return rows;
}

std::shared_ptr<Table> Table::without_rows() const {
  auto copy = std::make_shared<Table>(*this);
  copy->records.clear();
  return copy;
}

ColumnSummary Table::summary(const Column& column) const {
  ColumnSummary total;
  for (const auto& record : records) {
    if (column.storage_id >= record->columns.size()) {
      const bool adds_rows = std::any_of(record->shards.begin(), record->shards.end(),
                                         [](const auto& shard) { return shard.chunks > 0; });
      if (adds_rows) total.nulls += std::max<int64_t>(1, rows_of(*record));
      continue;
    }
    const ColumnSummary& part = record->columns[column.storage_id];
    total.nulls += part.nulls;
    total.bounds.min = std::min(total.bounds.min, part.bounds.min);
    total.bounds.max = std::max(total.bounds.max, part.bounds.max);
  }
  return total;
}

}  // namespace hotshard
