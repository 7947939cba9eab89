// A view's query in PostgreSQL's layout, where it is one SELECT over tables and joins.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "sql/catalog/inventory.h"

namespace hotshard::sql {

/// Marked as in deparse.h. `names` are those of its columns. Nothing for any other query.
std::optional<std::string> laid_out_query(Inventory& inventory, const View& view,
                                          std::span<const std::string> names);

}  // namespace hotshard::sql
