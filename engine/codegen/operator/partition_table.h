// Finds a row's partition of a window in a table of groups, inside the pipeline that makes the row.
#pragma once

#include <span>

#include "codegen/compiler.h"

namespace hotshard {

class PartitionTable {
 public:
  /// One that `may_fill` turns new partitions away when it has no room; any other fails.
  PartitionTable(Compiler& compiler, double estimated_groups, bool may_fill);

  /// The address of the partition's state, which starts as zeros, or 0 if it was turned away. The
  /// keys must be the first fields of the output row, which has yet to be stored.
  Scalar find(Row& row, std::span<const SqlValue> keys, uint32_t state_bytes);
  [[nodiscard]] Scalar view(Emitter& emitter) const { return table_view(emitter, groups_.table); }
  /// Of the operator that holds the table, to be put on that pipeline.
  [[nodiscard]] PartitionTableSpec spec() const { return {groups_, format_.layout()}; }

 private:
  Compiler& compiler_;
  AggregateSpec groups_;
  RowFormat format_;
};

}  // namespace hotshard
