// Splitting an aggregate in two, which motions, DISTINCT and early aggregation all need.
#pragma once

#include "plan/operator_tools.h"

namespace hotshard::planning {

/// Whether the call's results over parts of a group can be combined into the group's.
bool can_combine(const AggregateCall& call);
bool can_split(const Aggregate& aggregate);

/// The kind of call that combines those results.
AggregateKind combining_kind(AggregateKind kind);
/// Moves the call to `lower`, and leaves one that combines its results.
void split_call(Plan& plan, AggregateCall& call, Aggregate& lower);
/// Gives an aggregate with the same keys, and leaves one that combines its results.
Aggregate split_aggregate(Plan& plan, Aggregate& aggregate);

inline bool is_count(AggregateKind kind) {
  return kind == AggregateKind::count_rows || kind == AggregateKind::count ||
         kind == AggregateKind::sum_counts;
}

/// For an aggregate whose missing groups an outer join pads: gives its counts new columns, and
/// definitions of the old ones that are 0 for a padded row.
std::vector<Definition> restore_counts(Plan& plan, Aggregate& aggregate);

}  // namespace hotshard::planning
