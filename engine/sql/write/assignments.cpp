#include "sql/write/assignments.h"

#include <algorithm>

#include "plan/operator_tools.h"
#include "sql/expression/column_names.h"
#include "sql/expression/expressions.h"
#include "sql/expression/subscripts.h"
#include "sql/objects/materialized_views.h"
#include "sql/query/from.h"
#include "sql/query/queries.h"
#include "sql/query/select.h"

namespace hotshard::sql {
namespace {

/// A field of ROW(…), or one of the columns of a `t.*` in it.
struct RowField {
  const Node* syntax = nullptr;
  std::optional<ExpressionId> column{};
};

RowField row_field(Binder& binder, const MultiAssignRef& part, const Scope& scope) {
  std::vector<RowField> fields;
  for (const Node* field : Items(as<RowExpr>(part.source).args)) {
    if (!is_star(field)) {
      fields.push_back({field});
      continue;
    }
    for (const Output& column : expand_star(binder, as<ColumnRef>(field), scope))
      fields.push_back({field, column.expression});
  }
  if (fields.size() != static_cast<size_t>(part.ncolumns)) {
    binder.fail("42601", "number of columns does not match number of values");
  }
  return fields[part.colno - 1];
}

/// The values of `SET (a, b) = (SELECT …)`. It is joined once, so that they are of one row.
ExpressionIds join_row_subquery(Binder& binder, const MultiAssignRef& syntax, const Scope& scope,
                                Rows& rows) {
  if (tag_of(syntax.source) != T_SubLink) {
    binder.fail(
        "0A000",
        "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression");
  }
  BoundQuery query = bind_query(binder, as<SubLink>(syntax.source).subselect, &scope);
  if (query.columns.size() != static_cast<size_t>(syntax.ncolumns)) {
    binder.fail("42601", "number of columns does not match number of values");
  }
  Aggregate single;
  const ExpressionId is_single = binder.build.call(
      "$single_row", {planning::add_call(binder.plan, single, {}, {TypeId::int8})});
  ExpressionIds values;
  for (const Output& column : query.columns) {
    const ExpressionId first = planning::add_call(
        binder.plan, single, {.kind = AggregateKind::first, .arguments = {column.expression}},
        binder.build.type(column.expression));
    values.push_back(planning::only_when(binder.plan, is_single, first));
  }
  binder.stack(query.rows, std::move(single));
  join_rows(binder, rows, std::move(query.rows), {JoinKind::inner, {}});
  return values;
}

}  // namespace

std::shared_ptr<const Table> target_table(Binder& binder, const RangeVar& relation) {
  binder.build.position = relation.location;

  const std::optional<QualifiedName> name =
      binder.search_path().find(written_name(binder.context, relation));
  if (name && binder.catalog.views.contains(*name)) binder.unsupported("writing through a view");
  auto table =
      binder.search_path().table(written_name(binder.context, relation), relation.location);
  require_writable(*table, relation.location);
  return table;
}

std::vector<uint32_t> insert_columns(const List* names, const Table& table, size_t width,
                                     int32_t position) {
  std::vector<uint32_t> columns;
  for (const ResTarget* target : Items<ResTarget>(names)) {
    const uint32_t index = column_index(table, target->name, target->location);
    const size_t earlier = std::ranges::find(columns, index) - columns.begin();
    if (earlier < columns.size() && !(part_of(names, earlier) && target->indirection)) {
      fail("42701", concat("column ", quoted(target->name), " specified more than once"),
           target->location);
    }
    if (columns.size() == width)
      fail("42601", "INSERT has more target columns than expressions", target->location);
    columns.push_back(index);
  }
  while (names == nullptr && columns.size() < std::min(width, table.columns.size())) {
    columns.push_back(columns.size());
  }
  if (columns.size() < width)
    fail("42601", "INSERT has more expressions than target columns", position);
  return columns;
}

const List* part_of(const List* names, size_t index) {
  return names == nullptr ? nullptr : Items<ResTarget>(names)[index]->indirection;
}

ExpressionId assign_part(Binder& binder, const Column& column, std::optional<ExpressionId> whole,
                         const List* path, ExpressionId part, const Scope& scope) {
  return binder.build.assign(
      replace_part(binder, whole.value_or(binder.build.null(column.type)), path, part, scope),
      column);
}

RowValues bind_set_list(Binder& binder, const List* items, const Table& table,
                        const ExpressionIds& old_values, const Scope& scope, Rows& rows,
                        std::vector<uint32_t>& assigned) {
  RowValues values(old_values.begin(), old_values.end());
  std::vector<bool> is_assigned(values.size());
  std::vector<bool> is_replaced_whole(values.size());
  ExpressionIds selected;
  for (const ResTarget* item : Items<ResTarget>(items)) {
    binder.build.position = item->location;
    const uint32_t index = column_index(table, item->name, item->location);
    const Column& column = table.columns[index];
    const bool is_whole = item->indirection == nullptr;
    if (is_whole ? is_assigned[index] : is_replaced_whole[index]) {
      binder.fail("42601", concat("multiple assignments to same column ", quoted(column.name)));
    }
    if (!is_assigned[index]) assigned.push_back(column.storage_id);
    is_assigned[index] = true;
    is_replaced_whole[index] = is_whole;
    RowField field{item->val};
    if (tag_of(item->val) == T_MultiAssignRef) {
      const auto& part = as<MultiAssignRef>(item->val);
      if (tag_of(part.source) == T_RowExpr) {
        field = row_field(binder, part, scope);
      } else {
        if (part.colno == 1) selected = join_row_subquery(binder, part, scope, rows);
        field.column = selected[part.colno - 1];
      }
    }
    const Node* value = field.syntax;
    if (!is_whole) {
      if (tag_of(value) == T_SetToDefault) binder.unsupported("DEFAULT for a field or element");
      require_assignable(column, item->location);
      const ExpressionId part =
          field.column ? *field.column : bind_expression(binder, value, scope);
      values[index] = assign_part(binder, column, values[index], item->indirection, part, scope);
      continue;
    }
    values[index].reset();
    if (tag_of(value) == T_SetToDefault) continue;
    require_assignable(column, item->location);
    values[index] = field.column ? binder.build.assign(*field.column, column)
                                 : bind_assigned(binder, value, scope, column);
  }
  return values;
}

void bind_returning(Binder& binder, const List* items, Scope scope, Changes& changes) {
  if (items == nullptr) return;
  Level level{.clause = {"RETURNING"}};
  scope.level = &level;
  changes.returned = bind_plain_items(binder, items, scope);
  binder.close_level(changes.rows, level);
}

}  // namespace hotshard::sql
