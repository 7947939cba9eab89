// Writes each aggregate in terms of the few that the engine computes.
#pragma once

#include <vector>

#include "sql/binder.h"

namespace hotshard::sql {

/// Adds those to `calls` unless they are there.
ExpressionId expand_aggregate(Binder& binder, const FuncCall& syntax, AggregateCall parts,
                              std::vector<AggregateCall>& calls);

}  // namespace hotshard::sql
