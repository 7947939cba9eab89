// Binds window functions, their windows and their frames.
#pragma once

#include <span>
#include <vector>

#include "sql/binder.h"

namespace hotshard::sql {

ExpressionId bind_window_call(Binder& binder, const FuncCall& syntax, const Scope& scope,
                              bool ignores_nulls = false);
/// Fails on a name that is defined twice.
void check_window_clause(const List* windows);
/// Adds a column that numbers or ranks the rows, and returns its read.
ExpressionId add_ranking(Binder& binder, Rows& rows, WindowKind kind, ExpressionIds partition,
                         std::vector<SortKey> order);
SortKey sort_key(const SortBy& syntax, ExpressionId value);

}  // namespace hotshard::sql
