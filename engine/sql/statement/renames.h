// RENAME and SET SCHEMA of relations, columns and schemas.
#pragma once

#include "sql/statement/definer.h"

namespace hotshard::sql {

void rename_object(Definer& definer, const RenameStmt& syntax);
void move_to_schema(Definer& definer, const AlterObjectSchemaStmt& syntax);

}  // namespace hotshard::sql
