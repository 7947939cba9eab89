// Procedures, and the functions by which Citus, Hologres and dumps change a table or a setting.
#pragma once

#include "sql/statement/definer.h"

namespace hotshard::sql {

/// A SELECT of one function that changes the catalog or a setting, as Citus and dumps have them.
const FuncCall* command_call(const SelectStmt& syntax);
bool changes_table(const FuncCall& call);
void bind_call(const FuncCall& call, const BindContext& context, BoundStatement& statement);

}  // namespace hotshard::sql
