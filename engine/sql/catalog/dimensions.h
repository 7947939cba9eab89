// How many dimensions an array column was declared with. That binds no value, but tools that
// compare schemas read it back from attndims.
#pragma once

#include "sql/statement/definer.h"

namespace hotshard::sql {

/// After a definition. The column's note keeps the count as its `sql`, where it is over 1.
void note_dimensions(Definer& definer, const Node* statement);
int32_t declared_dimensions(const Catalog& catalog, uint32_t table, const Column& column);

}  // namespace hotshard::sql
