// DECLARE, FETCH and MOVE.
#pragma once

#include "sql/binder.h"

namespace hotshard::sql {

/// `selected` is what its query was bound to.
DeclareCommand bind_declare(const DeclareCursorStmt& syntax, Command selected);
FetchCommand bind_fetch(const FetchStmt& syntax);

}  // namespace hotshard::sql
