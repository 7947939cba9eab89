#include "sql/statement/writes.h"

#include <algorithm>

#include "sql/expression/expressions.h"
#include "sql/partition/partition_keys.h"
#include "sql/partition/returned_row.h"
#include "sql/query/from.h"
#include "sql/query/queries.h"
#include "sql/warehouse/dialect.h"
#include "sql/write/assignments.h"
#include "sql/write/merge.h"
#include "sql/write/on_conflict.h"
#include "sql/write/with_writes.h"

namespace hotshard::sql {
namespace {

Rows bind_insert_values(Binder& binder, const InsertStmt& syntax, const Table& table,
                        const Scope& outer, RowValues& row) {
  const Items<List> lists(as<SelectStmt>(syntax.selectStmt).valuesLists);
  const std::vector<uint32_t> targets =
      insert_columns(syntax.cols, table, length(lists[0]), syntax.relation->location);
  Level level{.clause = {"VALUES"}};
  const Scope scope{.outer = &outer, .level = &level};
  Values values{.rows = lists.size()};
  values.cells.reserve(lists.size() * targets.size());
  std::vector<uint32_t> filled;  // several targets may be parts of one column
  for (const uint32_t index : targets) {
    if (row[index]) continue;
    filled.push_back(index);
    values.columns.push_back(
        binder.add_column(table.columns[index].name, table.columns[index].type));
    row[index] = binder.read(values.columns.back());
  }
  DefaultCells defaults(binder, table);
  RowValues cells(row.size());
  for (const List* list : lists) {
    if (length(list) != targets.size()) {
      fail("42601", "VALUES lists must all be the same length", position_of(Items(list)[0]));
    }
    for (const uint32_t index : filled) cells[index].reset();
    for (size_t i = 0; i < targets.size(); ++i) {
      const Column& column = table.columns[targets[i]];
      const Node* cell = Items(list)[i];
      std::optional<ExpressionId>& value = cells[targets[i]];
      const bool is_given =
          tag_of(cell) != T_SetToDefault && takes_value(syntax.override, column, position_of(cell));
      if (const List* path = part_of(syntax.cols, i)) {
        value =
            assign_part(binder, column, value, path, bind_expression(binder, cell, scope), scope);
      } else {
        value = is_given ? bind_assigned(binder, cell, scope, column) : defaults.next(targets[i]);
      }
    }
    for (const uint32_t index : filled) values.cells.push_back(*cells[index]);
  }
  Rows rows = binder.leaf(std::move(values));
  binder.close_level(rows, level);
  return rows;
}

bool is_plain_values(const SelectStmt& query) {
  return query.valuesLists != nullptr && query.sortClause == nullptr &&
         query.limitCount == nullptr && query.limitOffset == nullptr &&
         query.withClause == nullptr && query.lockingClause == nullptr;
}

/// The rows that an UPDATE or DELETE applies to.
struct TargetRows {
  TargetRows(Binder& binder, const RangeVar& relation, const WithClause* with, const List* from,
             const Node* where, const Scope* outer)
      : table(as_named(binder, target_table(binder, relation), relation)),
        is_joined(from != nullptr),
        with_scope{.outer = outer} {
    bind_with(binder, with, with_scope);
    TargetScan scan = scan_target(binder, table, relation.alias);
    rows = std::move(scan.rows);
    row_id = scan.row_id;
    scope.sources.push_back(std::move(scan.source));
    bind_from(binder, from, scope, rows);
    ExpressionIds conditions = bind_conditions(binder, where, scope, {"WHERE"});
    if (!conditions.empty()) binder.stack(rows, Filter{std::move(conditions)});
  }

  /// A row that joins with several others is still written once, with the values of one of them.
  void keep_one_match(Binder& binder, RowValues& values) {
    binder.close_level(rows, level);
    if (!is_joined) return;
    Aggregate aggregate;
    row_id = binder.define(aggregate.keys, "row_id", row_id);
    const auto keep_first = [&](std::string_view name, ExpressionId value) {
      const ColumnId column = binder.add_column(name, binder.build.type(value));
      aggregate.calls.push_back({column, AggregateKind::first, {value}});
      return binder.read(column);
    };
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i]) values[i] = keep_first(table->columns[i].name, *values[i]);
    }
    // For RETURNING and foreign keys. The planner drops those that nothing reads.
    carry_sources(binder, scope.sources,
                  [&](const Output& column) { return keep_first(column.name, column.expression); });
    binder.stack(rows, std::move(aggregate));
  }

  Changes take_changes() {
    return {.rows = std::move(rows), .row_id = row_id, .old_values = values_of(scope.sources[0])};
  }

  std::shared_ptr<const Table> table;
  bool is_joined;
  Level level{.clause = {"UPDATE"}};
  Scope with_scope;
  Scope scope{.outer = &with_scope, .level = &level};
  Rows rows;
  ExpressionId row_id = 0;
};

Returned bind_insert(Binder& binder, const InsertStmt& syntax, const Scope* outer) {
  const std::shared_ptr<const Table> table = target_table(binder, *syntax.relation);
  Scope scope{.outer = outer};
  bind_with(binder, syntax.withClause, scope);
  RowValues values(table->columns.size());
  Rows rows;
  if (syntax.selectStmt == nullptr) {
    rows = binder.one_row();
  } else if (is_plain_values(as<SelectStmt>(syntax.selectStmt))) {
    // As pg_dump --inserts writes them.
    if (syntax.relation->schemaname != nullptr && syntax.withClause == nullptr &&
        outer == nullptr && syntax.returningList == nullptr &&
        is_restoring_dump(binder.context.settings))
      writes_of(binder).restores_rows = true;
    rows = bind_insert_values(binder, syntax, *table, scope, values);
  } else {
    BoundQuery query = bind_query(binder, syntax.selectStmt, &scope, true);
    const std::vector<uint32_t> targets =
        insert_columns(syntax.cols, *table, query.columns.size(), syntax.relation->location);
    for (size_t i = 0; i < targets.size(); ++i) {
      const Column& column = table->columns[targets[i]];
      if (!takes_value(syntax.override, column, syntax.relation->location)) continue;
      std::optional<ExpressionId>& value = values[targets[i]];
      const List* path = part_of(syntax.cols, i);
      Level level{.clause = {"INSERT's subscripts"}};
      value = path != nullptr
                  ? assign_part(binder, column, value, path, query.columns[i].expression,
                                {.outer = &scope, .level = &level})
                  : binder.build.assign(query.columns[i].expression, column);
    }
    rows = std::move(query.rows);
  }
  Changes changes{.rows = std::move(rows)};
  changes.values = complete_row(binder, changes.rows, *table, std::move(values));
  if (syntax.onConflictClause != nullptr)
    changes = resolve_conflicts(binder, syntax, table, std::move(changes), scope);
  const Alias* alias = syntax.relation->alias;
  const Source inserted{alias != nullptr ? alias->aliasname : syntax.relation->relname,
                        returned_row(binder, table, changes.values, syntax.returningList),
                        table->name.schema, table->name.name};
  bind_returning(binder, syntax.returningList, {.outer = &scope, .sources = {inserted}}, changes);
  return apply_changes(binder, table, std::move(changes));
}

Returned bind_update(Binder& binder, const UpdateStmt& syntax, const Scope* outer) {
  TargetRows target(binder, *syntax.relation, syntax.withClause, syntax.fromClause,
                    syntax.whereClause, outer);
  const Table& table = *target.table;
  std::vector<uint32_t> assigned;
  RowValues values =
      bind_set_list(binder, syntax.targetList, table, values_of(target.scope.sources[0]),
                    target.scope, target.rows, assigned);
  target.keep_one_match(binder, values);
  Changes changes = target.take_changes();
  changes.values = complete_row(binder, changes.rows, table, std::move(values));
  changes.assigned = std::move(assigned);
  target.scope.sources[0].columns =
      returned_row(binder, target.table, changes.values, syntax.returningList);
  bind_returning(binder, syntax.returningList, target.scope, changes);
  return apply_changes(binder, target.table, std::move(changes));
}

Returned bind_delete(Binder& binder, const DeleteStmt& syntax, const Scope* outer) {
  TargetRows target(binder, *syntax.relation, syntax.withClause, syntax.usingClause,
                    syntax.whereClause, outer);
  RowValues none;
  target.keep_one_match(binder, none);
  Changes changes = target.take_changes();
  bind_returning(binder, syntax.returningList, target.scope, changes);
  return apply_changes(binder, target.table, std::move(changes));
}

}  // namespace

Returned bind_write(Binder& binder, const Node* syntax, const Scope* outer) {
  switch (tag_of(syntax)) {
    case T_InsertStmt: return bind_insert(binder, as<InsertStmt>(syntax), outer);
    case T_UpdateStmt: return bind_update(binder, as<UpdateStmt>(syntax), outer);
    case T_DeleteStmt: return bind_delete(binder, as<DeleteStmt>(syntax), outer);
    default: return bind_merge(binder, as<MergeStmt>(syntax), outer);
  }
}

QueryCommand write_rows(Binder& binder, Rows rows, const std::shared_ptr<const Table>& table,
                        RowValues values) {
  Changes changes{.rows = std::move(rows)};
  // They may not follow the fill of a new table, which is the statement's own query.
  bind_unread_writes(binder);
  changes.values = complete_row(binder, changes.rows, *table, std::move(values));
  apply_changes(binder, table, std::move(changes));
  return finish_writes(binder);
}

}  // namespace hotshard::sql
