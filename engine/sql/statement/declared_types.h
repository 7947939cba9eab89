// CREATE, ALTER and DROP of enums and composite types.
#pragma once

#include <string_view>

#include "sql/statement/definer.h"

namespace hotshard::sql {

/// False for a statement that is about no such type.
bool define_declared_type(Definer& definer, const Node* syntax);
/// False where there is no such type.
bool drop_declared_type(Definer& definer, const QualifiedName& written, DropBehavior behavior);
/// Before a change to the columns of a table: fails if another table stores its rows as values.
void refuse_if_row_is_stored(const Catalog& catalog, const Table& table);
/// For DROP SCHEMA and its renaming.
std::vector<QualifiedName> types_in(const Catalog& catalog, std::string_view schema);
void move_type(Definer& definer, const QualifiedName& from, const QualifiedName& to);

}  // namespace hotshard::sql
