// Binds GROUP BY. The select list is bound over the rows before grouping, and then made to read the
// groups: each node that is a key becomes the key's column, and any other column is an error.
#pragma once

#include <cstddef>
#include <vector>

#include "sql/binder.h"

namespace hotshard::sql {

/// Stacks the Aggregate, if the query has one, and makes `items`, `having` and the level's windows
/// read its columns. The first `visible` items are the select list.
void bind_group_by(Binder& binder, const SelectStmt& syntax, const Scope& scope, Rows& rows,
                   std::vector<SelectItem>& items, size_t visible, ExpressionIds& having);

}  // namespace hotshard::sql
