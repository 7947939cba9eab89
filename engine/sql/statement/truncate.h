// TRUNCATE.
#pragma once

#include <memory>
#include <span>

#include "sql/statement/definer.h"

namespace hotshard::sql {

/// Empties these tables and none beneath them.
void truncate(Definer& definer, std::span<const std::shared_ptr<const Table>> tables,
              bool restarts_identities, DropBehavior behavior);
void truncate_tables(Definer& definer, const TruncateStmt& syntax);

}  // namespace hotshard::sql
