// Binds FROM: its list, its joins and its subqueries.
#pragma once

#include <string_view>

#include "sql/binder.h"

namespace hotshard::sql {

/// Adds the items to `rows`, if it has a root, and their sources to the scope.
void bind_from(Binder& binder, const List* items, Scope& scope, Rows& rows);
/// Makes `left` the join of both.
void join_rows(Binder& binder, Rows& left, Rows right, Join join);
/// Renames the first columns. `owner` is for the error that there are too many names.
void rename_columns(NamedValues& columns, const List* names, std::string_view owner);

}  // namespace hotshard::sql
