// Binds aggregate calls, each in the query that it belongs to.
#pragma once

#include <vector>

#include "sql/binder.h"

namespace hotshard::sql {

ExpressionId bind_aggregate(Binder& binder, const FuncCall& syntax, const Scope& scope);
ExpressionId bind_grouping(Binder& binder, const GroupingFunc& syntax, const Scope& scope);
/// The arguments, FILTER and ORDER BY.
AggregateCall bind_aggregate_parts(Binder& binder, const FuncCall& syntax, const Scope& scope);

}  // namespace hotshard::sql
