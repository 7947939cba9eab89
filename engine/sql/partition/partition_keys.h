// PARTITION BY, and its keys' values for the rows that a plan reads or writes.
#pragma once

#include "catalog/partitions.h"
#include "sql/statement/definer.h"

namespace hotshard::sql {

/// `text` is what the syntax was parsed from.
Partitioning read_partitioning(const Definer& definer, const Table& table,
                               const PartitionSpec& syntax, std::string_view text);
/// Whether the table is partitioned by that column, or by an expression that reads it.
bool is_in_partition_key(const Table& table, std::string_view column);

/// The table as FROM, UPDATE or DELETE names it: with all beneath it, unless after ONLY.
std::shared_ptr<const Table> as_named(const Binder& binder,
                                      const std::shared_ptr<const Table>& table,
                                      const RangeVar& relation);

/// Family::keys, over a row of the gathered table.
ExpressionIds bind_partition_keys(Binder& binder, const Family& family, const ExpressionIds& row);
/// Gives a scan of a gathered table the keys that pruning looks for.
void add_partition_keys(Binder& binder, Scan& scan);
/// Makes a write to a partitioned table, or to a partition, find or check the place of each row.
void route_write(Binder& binder, Write& write);

}  // namespace hotshard::sql
