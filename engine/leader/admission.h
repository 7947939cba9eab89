// What a session's transaction asks of a statement before it may run.
#pragma once

#include "leader/running_statement.h"

namespace hotshard {

/// Fails unless the statement ends the failed transaction. The first after a timeout gets its
/// error.
void admit_to_failed_transaction(const RunningStatement& statement);
/// Whether a new leader has yet to learn the catalog from its group.
bool lacks_catalog(const Session& session);
/// Fails with 57P03 if so.
void require_catalog(const Session& session);
/// Meanwhile, fails in the same way for all but what shows or mends the cluster, or ends a block.
BoundStatement bind_without_catalog(const RunningStatement& statement,
                                    const ParsedStatement& parsed);
/// What it needs of the write lock before it is bound.
LockRequest lock_needed(const Session& session, const ParsedStatement& parsed);
/// Refuses a write in a read-only transaction. For a query, takes the snapshot and notes its reads.
void admit(Session& session, const BoundStatement& bound);
/// What a FOR UPDATE still asks of the write lock.
LockRequest row_lock_needed(const Session& session, const BoundStatement& bound);
[[noreturn]] void fail_row_lock(const BoundStatement& bound);

}  // namespace hotshard
