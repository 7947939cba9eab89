// Plans that change a table's rows.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sql/binder.h"

namespace hotshard::sql {

/// One for each of a table's columns, of its type. A column with none gets its default.
using RowValues = std::vector<std::optional<ExpressionId>>;

struct Returning {
  const List* items = nullptr;
  Scope* scope = nullptr;  ///< its first source is the table
};

/// Ends the statement's plan with a Write. With `row_id`, the row replaces that one.
QueryCommand write_rows(Binder& binder, Rows rows, std::shared_ptr<const Table> table,
                        RowValues values, std::optional<ExpressionId> row_id = {},
                        Returning returning = {});
/// Of a column that is neither an identity nor generated.
ExpressionId bind_default(Binder& binder, const Column& column);
/// Of a generated column, over the row's other values.
ExpressionId bind_generated(Binder& binder, const Table& table, const Column& column,
                            const RowValues& values);
/// Binds a value that is to be stored in the column.
ExpressionId bind_assigned(Binder& binder, const Node* node, const Scope& scope,
                           const Column& column);

QueryCommand bind_insert(Binder& binder, const InsertStmt& syntax);
QueryCommand bind_update(Binder& binder, const UpdateStmt& syntax);
QueryCommand bind_delete(Binder& binder, const DeleteStmt& syntax);

}  // namespace hotshard::sql
