// What the planner estimates from. Nothing here is guaranteed.
#pragma once

#include <cstdint>
#include <vector>

#include <algorithm>
#include "types/value.h"

namespace hotshard {

struct CommonValue {
  Value value;
  double share = 0;  ///< of all rows
};

struct ColumnStatistics {
  double null_share = 0;
  double distinct = 0;
  double mean_bytes = 0;
  std::vector<CommonValue> most_common;  ///< the most frequent first
  /// Bounds of equally full buckets over the other values, from the least to the greatest.
  std::vector<Value> histogram;
  /// A small uniform sample of rows. Index i is the same row in every column of the table.
  std::vector<Value> sample;

  /// Of the most common value, NULL included.
  [[nodiscard]] double top_share() const {
    return std::max(null_share, most_common.empty() ? 0 : most_common[0].share);
  }
};

struct TableStatistics {
  double rows = 0;
  std::vector<ColumnStatistics> columns;  ///< by Column::storage_id; later columns have none
  /// The table's last record at the time. Later ones tell how much has changed since.
  uint64_t last_record = 0;
};

}  // namespace hotshard
