// The rows of pg_database, pg_stat_activity, pg_locks, pg_cursors and pg_prepared_statements.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "leader/cluster.h"
#include "leader/session/session.h"

namespace hotshard {

/// As BindContext::session_rows. Empty for any other relation.
std::vector<std::optional<std::string>> session_rows(std::string_view relation, const Session& own,
                                                     const Sessions& all);

}  // namespace hotshard
