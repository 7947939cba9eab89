// PostgreSQL's functions over its catalogs, such as format_type and pg_get_indexdef.
#pragma once

#include <optional>

#include "sql/binder.h"

namespace hotshard::sql {

/// Nothing for a call of any other function.
std::optional<ExpressionId> bind_catalog_function(Binder& binder, const FuncCall& syntax,
                                                  const Scope& scope);

}  // namespace hotshard::sql
