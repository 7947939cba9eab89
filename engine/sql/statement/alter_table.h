// ALTER TABLE and TRUNCATE. A change that the stored rows do not fit writes them all anew.
#pragma once

#include <memory>

#include "sql/statement/definer.h"

namespace hotshard::sql {

void alter_table(Definer& definer, const AlterTableStmt& syntax);
void redistribute(Definer& definer, const std::shared_ptr<const Table>& table,
                  const Distribution& distribution);
void rename_object(Definer& definer, const RenameStmt& syntax);
void move_to_schema(Definer& definer, const AlterObjectSchemaStmt& syntax);
void truncate_tables(Definer& definer, const TruncateStmt& syntax);

}  // namespace hotshard::sql
