#include "sql/warehouse/redshift/pivot.h"

#include <algorithm>
#include <array>

#include "sql/expression/aggregate_expansion.h"
#include "sql/expression/aggregates.h"
#include "sql/expression/expressions.h"
#include "sql/expression/function_names.h"
#include "sql/parse/tokens.h"
#include "sql/warehouse/redshift/translation.h"

namespace hotshard::sql {
namespace {

/// The targets are the value, the pivoted column with the marker, and then the IN list.
constexpr size_t first_listed = 2;

Items<ResTarget> targets_of(const RangeSubselect& syntax) {
  return Items<ResTarget>(as<SelectStmt>(syntax.subquery).targetList);
}

NamedValues columns_besides(const Binder& binder, const Scope& scope, const ExpressionIds& used) {
  const Expressions& expressions = binder.plan.expressions;
  const ExpressionIds reached = expressions.reachable(used);
  NamedValues others;
  for (const Output& column : scope.sources.back().columns->visible()) {
    if (!std::ranges::binary_search(reached, column.expression)) others.push_back(column);
  }
  return others;
}

std::string heading_of(const ResTarget& target) {
  if (target.name != nullptr) return target.name;
  if (tag_of(target.val) != T_A_Const)
    fail("42601", "a value of PIVOT that is no literal needs an alias", target.location);
  return as<A_Const>(target.val).isnull ? "null" : to_lower(literal_text(target.val));
}

NamedValues turn_rows_to_columns(Binder& binder, Items<ResTarget> targets, Rows& rows,
                                 const Scope& scope) {
  Builder& build = binder.build;
  const ResTarget& measure = *targets[0];
  build.position = measure.location;
  if (tag_of(measure.val) != T_FuncCall || as<FuncCall>(measure.val).over != nullptr ||
      !find_named(aggregate_functions, last_name(as<FuncCall>(measure.val).funcname))) {
    binder.fail("42803", "PIVOT needs one call of an aggregate function");
  }
  const auto& call = as<FuncCall>(measure.val);
  const AggregateCall parts = bind_aggregate_parts(binder, call, scope);
  const ExpressionId pivoted = bind_expression(binder, targets[1]->val, scope);
  ExpressionIds used = parts.arguments;
  used.push_back(pivoted);
  for (const SortKey& key : parts.order) used.push_back(key.expression);

  Aggregate aggregate;
  NamedValues columns = columns_besides(binder, scope, used);
  for (Output& column : columns)
    column.expression = binder.define(aggregate.keys, column.name, column.expression);
  Project results;
  for (size_t i = first_listed; i < targets.size(); ++i) {
    AggregateCall own = parts;
    const ExpressionId matches = build.compare(ExpressionKind::not_distinct, pivoted,
                                               bind_standalone(binder, targets[i]->val, "PIVOT"));
    own.filter = own.filter ? build.all_of({*own.filter, matches}) : matches;
    std::string name = heading_of(*targets[i]);
    if (measure.name != nullptr) name += concat('_', measure.name);
    const ExpressionId value = expand_aggregate(binder, call, std::move(own), aggregate.calls);
    columns.push_back({name, binder.define(results.columns, name, value)});
  }
  binder.stack(rows, std::move(aggregate));
  binder.stack(rows, std::move(results));
  return columns;
}

NamedValues turn_columns_to_rows(Binder& binder, Items<ResTarget> targets, Rows& rows,
                                 const Scope& scope) {
  Builder& build = binder.build;
  Values turns{.columns = {binder.add_column("turn", {TypeId::int4})},
               .rows = targets.size() - first_listed};
  ExpressionIds listed;
  ExpressionIds names;
  ExpressionIds values;
  for (size_t i = first_listed; i < targets.size(); ++i) {
    const ResTarget& target = *targets[i];
    if (tag_of(target.val) != T_ColumnRef)
      fail("42601", "UNPIVOT takes the names of columns", target.location);
    listed.push_back(bind_expression(binder, target.val, scope));
    turns.cells.push_back(build.integer(static_cast<int64_t>(i)));
    const ExpressionId is_its_turn =
        build.compare(ExpressionKind::equal, binder.read(turns.columns[0]), turns.cells.back());
    const std::string name = target.name != nullptr ? target.name : column_name_of(target.val);
    names.insert(names.end(), {is_its_turn, build.text(name)});
    values.insert(values.end(), {is_its_turn, listed.back()});
  }
  NamedValues columns = columns_besides(binder, scope, listed);
  Project picked;
  for (const size_t i : {1, 0}) {
    ExpressionIds& branches = i == 0 ? values : names;
    branches.push_back(build.null());
    const std::string name = column_name_of(targets[i]->val);
    columns.push_back({name, binder.define(picked.columns, name, build.case_when(branches))});
  }
  std::array inputs{std::move(rows), binder.leaf(std::move(turns))};
  rows = binder.combine(Join{}, inputs);
  binder.stack(rows, std::move(picked));
  if (targets[1]->name == unpivot_marker)
    binder.stack(rows, Filter{{build.is_not_null(columns.back().expression)}});
  return columns;
}

}  // namespace

bool is_pivot(const Node* node) {
  if (tag_of(node) != T_RangeSubselect) return false;
  const Items<ResTarget> targets = targets_of(as<RangeSubselect>(node));
  if (targets.size() <= first_listed) return false;
  const std::string_view name = view_of(targets[1]->name);
  return name == pivot_marker || name == unpivot_marker || name == unpivot_nulls_marker;
}

BoundSource bind_pivot(Binder& binder, const RangeSubselect& syntax, Rows rows,
                       const Scope& scope) {
  const Items<ResTarget> targets = targets_of(syntax);
  if (targets.size() > max_table_columns) {
    fail("54011", concat("PIVOT and UNPIVOT can list at most ", max_table_columns, " entries"),
         targets[0]->location);
  }
  NamedValues columns = targets[1]->name == pivot_marker
                            ? turn_rows_to_columns(binder, targets, rows, scope)
                            : turn_columns_to_rows(binder, targets, rows, scope);
  return {std::move(rows), {"", std::make_shared<ColumnSet>(std::move(columns))}};
}

}  // namespace hotshard::sql
