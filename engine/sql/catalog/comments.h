// COMMENT ON.
#pragma once

#include "sql/statement/definer.h"

namespace hotshard::sql {

void comment_on(Definer& definer, const CommentStmt& syntax);

}  // namespace hotshard::sql
