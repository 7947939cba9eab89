// Statements that change the catalog. Each works on the statement's own copy of it.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sql/binder.h"
#include "sql/dialect.h"

namespace hotshard::sql {

struct Definer {
  Definer(const BindContext& bind_context, const Dialect& read, Statement& result)
      : context(bind_context),
        dialect(read),
        statement(result),
        catalog(result.catalog.emplace(bind_context.catalog)) {}

  [[nodiscard]] SearchPath search_path() const { return {catalog, context}; }
  /// Each text is given once.
  void notice(std::string text) const;
  void note_no_effect(std::string_view clause) const {
    notice(concat(clause, " has no effect here"));
  }
  std::shared_ptr<const Table> store(Table table) const;
  /// False, with a notice, when the name is taken and `if_not_exists` allows that.
  [[nodiscard]] bool claim(const QualifiedName& name, bool if_not_exists, int32_t position) const;

  const BindContext& context;
  const Dialect& dialect;
  Statement& statement;
  Catalog& catalog;
};

// table_definition.cpp
/// Gives it its storage id.
void append_column(Table& table, Column column, int32_t position);
/// Appends the column, with its own constraints.
void define_column(Definer& definer, Table& table, const ColumnDef& syntax);
void set_column_type(Definer& definer, Column& column, const TypeName& syntax);
/// The expression stands after the first DEFAULT or AS from `from`, and before `to`.
void set_default(Definer& definer, Table& table, Column& column, const Node* expression,
                 int32_t from, int32_t to);
void set_identity(Column& column, Identity identity, const List* options = nullptr);
void add_constraint(Definer& definer, Table& table, const Constraint& syntax);
void set_distribution(Table& table, const Distribution& distribution);
/// For a table that has a primary key and no distribution clause.
void distribute_by_primary_key(const Definer& definer, Table& table);
/// One that needs what Hotshard lacks becomes a plain column.
void check_generated_columns(const Definer& definer, Table& table);

// create_table.cpp
void create_table(Definer& definer, const CreateStmt& syntax);
void create_table_as(Definer& definer, const IntoClause& into, const Node* query,
                     bool if_not_exists);
void create_index(Definer& definer, const IndexStmt& syntax);

// alter_table.cpp
void alter_table(Definer& definer, const AlterTableStmt& syntax);
void redistribute(Definer& definer, const std::shared_ptr<const Table>& table,
                  const Distribution& distribution);
void rename_object(Definer& definer, const RenameStmt& syntax);
void move_to_schema(Definer& definer, const AlterObjectSchemaStmt& syntax);
void truncate_tables(Definer& definer, const TruncateStmt& syntax);

// schema_objects.cpp
void create_view(Definer& definer, const ViewStmt& syntax);
void create_schema(Definer& definer, const CreateSchemaStmt& syntax);
/// An enum, a composite type or a domain.
void create_type(Definer& definer, const Node* syntax);
void drop_objects(Definer& definer, const DropStmt& syntax);
std::vector<QualifiedName> relations_in(const Catalog& catalog, std::string_view schema);
/// Those that read the relation directly.
std::vector<QualifiedName> views_on(const Catalog& catalog, uint32_t oid);
/// Drops the views and all that read them, or fails with 2BP01. `what` is being dropped.
void drop_dependents(Definer& definer, std::vector<QualifiedName> views, std::string_view what,
                     DropBehavior behavior);

// calls.cpp
/// A SELECT of one function that changes the catalog or a setting, as Citus and dumps have them.
const FuncCall* command_call(const SelectStmt& syntax);
void bind_call(const FuncCall& call, const BindContext& context, Statement& statement);

}  // namespace hotshard::sql
