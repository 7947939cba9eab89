// Statements that the leader carries out itself.
#pragma once

#include "sql/binder.h"

namespace hotshard::sql {

void bind_set(const VariableSetStmt& syntax, BoundStatement& statement);
/// A setting that only a warehouse has becomes a notice.
void bind_setting(SetCommand command, BoundStatement& statement);
void bind_transaction(const TransactionStmt& syntax, BoundStatement& statement);
void bind_analyze(Binder& binder, const VacuumStmt& syntax, BoundStatement& statement);
Command bind_copy(Binder& binder, const CopyStmt& syntax);
ExplainOptions explain_options(const ExplainStmt& syntax);

}  // namespace hotshard::sql
