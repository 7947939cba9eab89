// Binds aggregate calls, and writes each in terms of the few that the engine computes.
#pragma once

#include <vector>

#include "sql/binder.h"

namespace hotshard::sql {

ExpressionId bind_aggregate(Binder& binder, const FuncCall& syntax, const Scope& scope);
ExpressionId bind_grouping(Binder& binder, const GroupingFunc& syntax, const Scope& scope);
/// Writes an aggregate in terms of the engine's own, which it adds to `calls` unless they are
/// there.
ExpressionId expand_aggregate(Binder& binder, const FuncCall& syntax, AggregateCall parts,
                              std::vector<AggregateCall>& calls);
/// The arguments, FILTER and ORDER BY.
AggregateCall bind_aggregate_parts(Binder& binder, const FuncCall& syntax, const Scope& scope);

}  // namespace hotshard::sql
