#include "sql/statement/create_table.h"

#include <algorithm>

#include "sql/constraint/admission.h"
#include "sql/constraint/declare.h"
#include "sql/objects/identities.h"
#include "sql/opaque_use.h"
#include "sql/partition/hierarchy.h"
#include "sql/query/from.h"
#include "sql/query/queries.h"
#include "sql/statement/table_definition.h"
#include "sql/statement/writes.h"
#include "sql/warehouse/default_distribution.h"
#include "sql/write/with_writes.h"

namespace hotshard::sql {
namespace {

/// A warehouse prints one table's DDL without that of its schema.
void create_missing_schema(Definer& definer, const std::string& schema) {
  if (is_pasted(definer) && !schema.empty() && !schema.starts_with("pg_") &&
      !is_system_schema(schema) && definer.catalog.schemas.insert(schema).second) {
    definer.notice(concat("creating the missing schema ", quoted(schema)));
  }
}

std::optional<Table> start_table(Definer& definer, const RangeVar& relation, bool if_not_exists,
                                 OnCommitAction on_commit) {
  const QualifiedName written = written_name(definer.context, relation);
  create_missing_schema(definer, written.schema);
  const QualifiedName name = definer.search_path().name_for_new(
      written, relation.relpersistence == 't', relation.location);
  if (!definer.claim(name, if_not_exists, relation.location)) return std::nullopt;
  if (on_commit != ONCOMMIT_NOOP && name.schema != definer.context.temporary_schema)
    fail("42P16", "ON COMMIT can only be used on temporary tables");
  Table table{.oid = definer.catalog.next_oid++,
              .name = name,
              .warehouse = definer.dialect.vendor.value_or(definer.context.settings.warehouse)};
  if (on_commit == ONCOMMIT_DROP) table.on_commit = OnCommit::drop;
  if (on_commit == ONCOMMIT_DELETE_ROWS) table.on_commit = OnCommit::delete_rows;
  return table;
}

void force_distribution(Table& table, ForcedDistribution forced) {
  if (forced == ForcedDistribution::off || table.columns.empty()) return;
  Distribution distribution;
  if (forced == ForcedDistribution::replicated) {
    distribution.kind = DistributionKind::replicated;
  } else if (forced != ForcedDistribution::random) {
    distribution.kind = DistributionKind::hashed;
    distribution.column_number =
        forced == ForcedDistribution::first_column ? 1 : table.columns.size();
  }
  set_distribution(table, distribution);
}

std::shared_ptr<const Table> finish_table(Definer& definer, Table table,
                                          const Table* parent = nullptr) {
  if (definer.dialect.distribution) set_distribution(table, *definer.dialect.distribution);
  distribute_by_default(definer, table, parent);
  force_distribution(table, definer.context.settings.debug_distribution);
  return definer.store(std::move(table));
}

void copy_columns(Definer& definer, Table& table, const RangeVar& from, uint32_t options) {
  const int32_t position = from.location;
  const QualifiedName written = written_name(definer.context, from);
  if (const auto name = definer.search_path().find(written);
      name && definer.catalog.views.contains(*name)) {
    const View& view = *definer.catalog.views.at(*name);
    for (size_t i = 0; i < view.column_types.size(); ++i)
      append_column(table, {view.column_names[i], view.column_types[i]}, position);
    return;
  }
  const auto source = definer.search_path().table(written, position);
  const auto includes = [&](uint32_t option) { return (options & option) != 0; };
  const uint32_t first = table.columns.size();
  for (Column column : source->columns) {
    if (!includes(column.generated ? CREATE_TABLE_LIKE_GENERATED : CREATE_TABLE_LIKE_DEFAULTS)) {
      column.default_sql.reset();
      column.default_sources.clear();
      column.generated = false;
    }
    if (!includes(CREATE_TABLE_LIKE_IDENTITY)) column.identity_sequence = 0;
    column.is_local = true;
    append_column(table, std::move(column), position);
    if (table.columns.back().identity_sequence != 0)
      copy_identity(definer, table, table.columns.back());
  }
  copy_constraints(definer, table, *source, options);
  if (first > 0) return;
  if (copies_distribution(table, (options | CREATE_TABLE_LIKE_INDEXES) == CREATE_TABLE_LIKE_ALL)) {
    table.distribution = source->distribution;
    table.key_columns = source->key_columns;
    table.distribution_declared = source->distribution_declared;
  }
}

}  // namespace

bool is_pasted(const Definer& definer) {
  const Dialect& dialect = definer.dialect;
  return dialect.distribution || !dialect.ignored.empty() || dialect.vendor ||
         is_restoring_dump(definer.context.settings);
}

void create_table(Definer& definer, const CreateStmt& syntax) {
  const int32_t position = syntax.relation->location;
  if (syntax.ofTypename != nullptr) unsupported("a typed table", position);
  std::optional<Table> table =
      start_table(definer, *syntax.relation, syntax.if_not_exists, syntax.oncommit);
  if (!table) return;
  const std::shared_ptr<const Table> parent = inherit_parents(definer, *table, syntax);
  for (const Node* element : Items(syntax.tableElts)) {
    if (tag_of(element) == T_ColumnDef && !merge_column(definer, *table, as<ColumnDef>(element)))
      define_column(definer, *table, as<ColumnDef>(element));
    if (tag_of(element) == T_TableLikeClause) {
      const auto& like = as<TableLikeClause>(element);
      copy_columns(definer, *table, *like.relation, like.options);
    }
  }
  for (const std::string& name : definer.dialect.not_null_columns)
    table->columns[column_index(*table, name)].not_null = true;
  declare_constraints(definer, *table, syntax.tableElts);
  check_generated_columns(definer, *table);
  define_partitioning(definer, *table, syntax);
  settle_new_table(definer, finish_table(definer, std::move(*table), parent.get()));
}

void create_table_as(Definer& definer, const IntoClause& into, const Node* query,
                     bool if_not_exists) {
  std::optional<Table> table = start_table(definer, *into.rel, if_not_exists, into.onCommit);
  if (!table) return;
  Binder binder(definer.context, definer.context.catalog);
  allow_with_writes(binder, query);
  BoundQuery bound = bind_query(binder, query, nullptr);
  if (length(into.colNames) > bound.columns.size())
    fail("42601", "too many column names were specified");
  rename_columns(bound.columns, into.colNames, "");
  RowValues values;
  const std::vector<std::string> opaque_types = opaque_types_of(binder.plan, bound);
  for (const Output& column : bound.columns) {
    append_column(*table,
                  {.name = column.name,
                   .type = binder.build.type(column.expression),
                   .opaque_type = opaque_types[values.size()]},
                  -1);
    values.emplace_back(column.expression);
  }
  distribute_as_query(definer, *table, binder.plan, bound);
  const std::shared_ptr<const Table> stored = finish_table(definer, std::move(*table));
  if (into.skipData) return;
  definer.command.fill = write_rows(binder, std::move(bound.rows), stored, std::move(values));
}

}  // namespace hotshard::sql
