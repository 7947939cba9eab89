#include "sql/statement.h"

#include "sql/parse/tokens.h"
#include "sql/query/queries.h"
#include "sql/query/relations.h"
#include "sql/statement/alter_table.h"
#include "sql/statement/calls.h"
#include "sql/statement/commands.h"
#include "sql/statement/create_table.h"
#include "sql/statement/definer.h"
#include "sql/statement/schema_objects.h"
#include "sql/statement/writes.h"

namespace hotshard {
namespace sql {
namespace {

/// From the first words: "CREATE TABLE", "CREATE MATERIALIZED VIEW", "MERGE".
std::string command_tag(std::string_view text) {
  constexpr size_t words_needed = 8;
  const Tokens tokens(text, words_needed);
  std::string tag = to_upper(tokens[0].text);
  if (!tokens[0].is_any("create alter drop refresh")) return tag;
  size_t at = 1;
  while (tokens[at].is_any(
      "or replace global local temp temporary unlogged unique recursive readable writable"))
    ++at;
  tag += concat(' ', to_upper(tokens[at].text));
  if (tokens[at].is_any("materialized foreign external event constraint"))
    tag += concat(' ', to_upper(tokens[at + 1].text));
  return tag;
}

/// False for a statement of another kind.
bool bind_definition(const Node* node, const BindContext& context, const Dialect& dialect,
                     BoundStatement& statement) {
  Definer definer(context, dialect, statement);
  switch (tag_of(node)) {
    case T_CreateStmt: create_table(definer, as<CreateStmt>(node)); break;
    case T_CreateTableAsStmt: {
      const auto& syntax = as<CreateTableAsStmt>(node);
      if (syntax.objtype != OBJECT_TABLE) return false;
      create_table_as(definer, *syntax.into, syntax.query, syntax.if_not_exists);
      break;
    }
    case T_IndexStmt: create_index(definer, as<IndexStmt>(node)); break;
    case T_ViewStmt: create_view(definer, as<ViewStmt>(node)); break;
    case T_CreateSchemaStmt: create_schema(definer, as<CreateSchemaStmt>(node)); break;
    case T_CreateEnumStmt:
    case T_CompositeTypeStmt:
    case T_CreateDomainStmt: create_type(definer, node); break;
    case T_AlterTableStmt: alter_table(definer, as<AlterTableStmt>(node)); break;
    case T_RenameStmt: rename_object(definer, as<RenameStmt>(node)); break;
    case T_AlterObjectSchemaStmt: move_to_schema(definer, as<AlterObjectSchemaStmt>(node)); break;
    case T_DropStmt: drop_objects(definer, as<DropStmt>(node)); break;
    case T_TruncateStmt:
      statement.tag = "TRUNCATE TABLE";
      truncate_tables(definer, as<TruncateStmt>(node));
      break;
    default: return false;
  }
  for (const std::string& clause : dialect.ignored) definer.note_no_effect(clause);
  return true;
}

void bind_top_select(Binder& binder, const SelectStmt& syntax, const Dialect& dialect) {
  if (const FuncCall* call = command_call(syntax))
    return bind_call(*call, binder.context, binder.statement);
  if (syntax.intoClause != nullptr) {
    SelectStmt query = syntax;
    query.intoClause = nullptr;
    Definer definer(binder.context, dialect, binder.statement);
    return create_table_as(definer, *syntax.intoClause, node_of(&query), false);
  }
  binder.finish(bind_query(binder, node_of(&syntax), nullptr));
}

void bind_node(const Node* node, const BindContext& context, const Dialect& dialect,
               BoundStatement& statement) {
  Binder binder(context, context.catalog, statement);
  switch (tag_of(node)) {
    case T_SelectStmt:
      statement.tag = "SELECT";
      return bind_top_select(binder, as<SelectStmt>(node), dialect);
    case T_InsertStmt: statement.tag = "INSERT"; return bind_insert(binder, as<InsertStmt>(node));
    case T_UpdateStmt: statement.tag = "UPDATE"; return bind_update(binder, as<UpdateStmt>(node));
    case T_DeleteStmt: statement.tag = "DELETE"; return bind_delete(binder, as<DeleteStmt>(node));
    case T_CopyStmt: return bind_copy(binder, as<CopyStmt>(node));
    case T_VacuumStmt: return bind_analyze(binder, as<VacuumStmt>(node));
    case T_TransactionStmt: return bind_transaction(as<TransactionStmt>(node), statement);
    case T_VariableSetStmt: return bind_set(as<VariableSetStmt>(node), statement);
    case T_VariableShowStmt:
      statement.command = ShowCommand{to_lower(as<VariableShowStmt>(node).name)};
      return;
    case T_CallStmt: return bind_call(*as<CallStmt>(node).funccall, context, statement);
    case T_LockStmt:
      statement.notices.emplace_back("LOCK has no effect here: one session writes at a time");
      return;
    case T_MergeStmt: unsupported("MERGE", 0);
    case T_ExplainStmt:
      statement.explain = explain_options(as<ExplainStmt>(node));
      bind_node(as<ExplainStmt>(node).query, context, dialect, statement);
      if (statement.plan == nullptr) unsupported("EXPLAIN of a statement that runs no query");
      statement.tag = "EXPLAIN";
      return;
    default:
      if (!bind_definition(node, context, dialect, statement)) unsupported(statement.tag, 0);
  }
}

BoundStatement parse_and_bind(std::string_view text, const std::string& tag,
                              const BindContext& context) {
  // These have clauses of their own in each warehouse, which would read as syntax errors.
  if (tag.contains("EXTERNAL") || tag.contains("MATERIALIZED") || tag == "UNLOAD")
    unsupported(tag, 0);
  BoundStatement statement{.tag = tag};
  const Dialect dialect = read_dialect(text);
  const ParseTree tree(dialect.text);
  bind_node(tree.root(), context, dialect, statement);
  return statement;
}

/// Whether a dump's tables are whole without the statement, which failed for want of a feature or
/// of something that was skipped before it.
bool is_dispensable(std::string_view tag, const SqlError& error) {
  if (tag == "CREATE VIEW" || tag == "CREATE INDEX")
    return is_listed(error.code, "0A000 42883 42P01 42704");
  return error.code == "0A000" && tag != "CREATE TABLE" &&
         (tag.starts_with("CREATE ") || tag.starts_with("ALTER ") || tag.starts_with("DROP ") ||
          tag.starts_with("REFRESH "));
}

}  // namespace
}  // namespace sql

BoundStatement bind_statement(std::string_view sql, const BindContext& context) {
  const std::string tag = sql::command_tag(sql);
  if (const std::optional<std::string> ignored = sql::ignored_statement(sql)) {
    return {tag, {*ignored + " has no effect here"}};
  }
  try {
    return sql::parse_and_bind(sql, tag, context);
  } catch (const SqlError& error) {
    if (!sql::is_dispensable(tag, error) || !sql::is_restoring_dump(context.settings)) throw;
    return {tag, {concat("skipping the dump's ", tag, ": ", error.message)}};
  }
}

BoundStatement bind_staged_insert(std::shared_ptr<const Table> loaded, const QualifiedName& target,
                                  const BindContext& context) {
  BoundStatement statement{.tag = "COPY"};
  sql::Binder binder(context, context.catalog, statement);
  const std::shared_ptr<const Table> table = binder.search_path().table(target, -1);
  sql::BoundQuery scan = sql::scan_table(binder, loaded, "file");
  sql::RowValues values(table->columns.size());
  for (size_t i = 0; i < loaded->columns.size(); ++i) {
    values[sql::column_index(*table, loaded->columns[i].name)] = scan.columns[i].expression;
  }
  sql::write_rows(binder, std::move(scan.rows), table, std::move(values));
  statement.cacheable = false;
  return statement;
}

std::unique_ptr<Plan> plan_rewrite(std::shared_ptr<const Table> from,
                                   std::shared_ptr<const Table> to) {
  const Catalog catalog;
  const Settings settings;
  const BindContext context{catalog, settings};
  BoundStatement statement;
  sql::Binder binder(context, catalog, statement);
  sql::BoundQuery scan = sql::scan_table(binder, from, from->name.name);
  sql::RowValues values;
  for (size_t i = 0; i < to->columns.size(); ++i) values.emplace_back(scan.columns[i].expression);
  sql::write_rows(binder, std::move(scan.rows), std::move(to), std::move(values));
  return std::move(statement.plan);
}

}  // namespace hotshard
