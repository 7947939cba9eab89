#include "sql/query/recursion.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sql/query/from.h"
#include "sql/query/queries.h"
#include "sql/query/reach.h"
#include "sql/query/scratch.h"
#include "sql/query/search_cycle.h"

namespace hotshard::sql {
namespace {

/// The round is no parameter of the client's, so it takes a slot past theirs.
constexpr uint32_t first_round_slot = statement_time_slot + 1;

[[noreturn]] void fail_reference(const Recursion& recursion, std::string_view problem) {
  fail(
      "42P19",
      concat("recursive reference to query ", quoted(recursion.name), " must not appear ", problem),
      recursion.reference);
}

/// Whether the operator reads the table. Fails where its rows would not grow with the table's.
bool check_reader(const PlanOperator& op, const Recursion& recursion) {
  if (const auto* scan = std::get_if<Scan>(&op.details)) return scan->table == recursion.table;
  for (size_t side = 0; side < op.inputs.size(); ++side) {
    if (!check_reader(*op.inputs[side], recursion)) continue;
    const auto* join = std::get_if<Join>(&op.details);
    if (join != nullptr && (join->kind == JoinKind::full ||
                            join->kind == (side == 0 ? JoinKind::right : JoinKind::left))) {
      fail_reference(recursion, "within an outer join");
    }
    if (const auto* set = std::get_if<SetOperation>(&op.details)) {
      if (set->kind == SetKind::intersect_all) fail_reference(recursion, "within INTERSECT");
      if (set->kind == SetKind::except_all || (set->kind == SetKind::except && side > 0))
        fail_reference(recursion, "within EXCEPT");
    }
    if (const auto* aggregate = std::get_if<Aggregate>(&op.details);
        aggregate && !aggregate->calls.empty()) {
      fail("42P19", "aggregate functions are not allowed in a recursive query's recursive term",
           recursion.reference);
    }
    return true;
  }
  return false;
}

void check_step(Binder& binder, const Recursion& recursion, BoundQuery& step,
                size_t first_subquery) {
  Builder& build = binder.build;
  check_reader(*step.rows.root, recursion);
  for (const Subquery& subquery : std::span(binder.plan.subqueries).subspan(first_subquery)) {
    if (check_reader(*subquery.root, recursion)) fail_reference(recursion, "within a subquery");
  }
  const std::vector<Column>& columns = recursion.table->columns;
  if (step.columns.size() + 1 != columns.size()) {
    binder.fail("42601", "each UNION query must have the same number of columns");
  }
  for (size_t i = 0; i < step.columns.size(); ++i) {
    ExpressionIds both{build.null(columns[i].type), step.columns[i].expression};
    const Type overall = build.unify(both, "UNION");
    if (overall.definition != columns[i].type.definition && holds_alike(overall, columns[i].type)) {
      both[1] = build.cast(both[1], columns[i].type);
    } else if (overall != columns[i].type) {
      throw SqlError{"42804",
                     concat("recursive query ", quoted(recursion.name), " column ", i + 1,
                            " has type ", type_name(columns[i].type),
                            " in non-recursive term but type ", type_name(overall), " overall"),
                     "", "Cast the output of the non-recursive term to the correct type.",
                     build.position};
    }
    step.columns[i].expression = both[1];
  }
}

/// Each round is a query of its own, which runs the WITH queries that it reads. One that may give
/// other rows each time is stored first.
void store_varying_queries(Binder& binder, const Recursion& recursion, PlanOperator& term) {
  for (const uint32_t index : reach_of(binder.plan, term).shared) {
    const Reach reach = reach_of(binder.plan, *binder.plan.shared[index].root);
    if (!reach.varies() || reach.tables.contains(recursion.table->oid)) continue;
    store_shared_query(binder, index);
  }
}

/// For UNION without ALL.
void keep_new_rows(Binder& binder, BoundQuery& query, const std::shared_ptr<const Table>& table) {
  BoundQuery known = scan_scratch_table(binder, table);
  Aggregate distinct;
  Join unknown{.kind = JoinKind::anti};
  for (size_t i = 0; i < query.columns.size(); ++i) {
    Output& column = query.columns[i];
    column.expression = binder.define(distinct.keys, column.name, column.expression);
    unknown.conditions.push_back(binder.build.compare(
        ExpressionKind::not_distinct, column.expression, known.columns[i].expression));
  }
  binder.stack(query.rows, std::move(distinct));
  std::array inputs{std::move(query.rows), std::move(known.rows)};
  query.rows = binder.combine(std::move(unknown), inputs);
}

/// The widest typmod of the first term's CASE or COALESCE need not hold later rounds' values.
void drop_widened_typmods(Binder& binder, BoundQuery& first) {
  Builder& build = binder.build;
  const auto* project = std::get_if<Project>(&first.rows.root->details);
  if (project == nullptr) return;
  for (const auto& [column, value] : project->columns) {
    const Expression& node = build[value];
    const Type type = node.type;
    const auto differs = [&](ExpressionId id) {
      return build.type_id(id) == type.id && build.type(id) != type;
    };
    if ((node.kind != ExpressionKind::coalesce && node.kind != ExpressionKind::case_when) ||
        std::ranges::none_of(node.arguments, differs))
      continue;
    for (Output& output : first.columns) {
      if (output.expression == binder.read(column))
        output.expression = build.cast(output.expression, without_modifier(type));
    }
  }
}

bool is_plain_union(const SelectStmt& query) {
  return query.op == SETOP_UNION && query.sortClause == nullptr && query.limitCount == nullptr &&
         query.limitOffset == nullptr && query.lockingClause == nullptr;
}

}  // namespace

std::optional<CommonTable> bind_recursion(Binder& binder, const CommonTableExpr& syntax,
                                          Scope& scope) {
  const auto& query = as<SelectStmt>(syntax.ctequery);
  if (!is_plain_union(query)) return std::nullopt;
  Builder& build = binder.build;
  const auto recursion = std::make_shared<Recursion>(syntax.ctename);
  const Override in_recursion(scope.recursion, recursion.get());
  const uint32_t names_before = names_read(scope.outer);
  Scope inner{.outer = &scope};
  recursion->forbidden_within = "its non-recursive term";
  bind_with(binder, query.withClause, inner);
  BoundQuery first = bind_query(binder, node_of(query.larg), &inner);
  rename_columns(first.columns, syntax.aliascolnames,
                 concat("WITH query ", quoted(syntax.ctename)));
  drop_widened_typmods(binder, first);
  SearchAndCycle traversal(binder, syntax, first);
  const Output first_round{"round", build.integer(1, TypeId::int8)};
  NamedValues columns = first.columns;
  columns.push_back(first_round);
  recursion->table = traversal.mark(*make_scratch_table(binder, syntax.ctename, columns));
  recursion->round = round_counter(binder);
  recursion->forbidden_within = {};
  const size_t first_subquery = binder.plan.subqueries.size();
  BoundQuery step = bind_query(binder, node_of(query.rarg), &inner, true);
  if (recursion->reference < 0) return std::nullopt;
  if (names_read(scope.outer) != names_before)
    binder.unsupported("WITH RECURSIVE that reads an outer query's columns");
  traversal.extend(step, *recursion);
  check_step(binder, *recursion, step, first_subquery);
  const Output next_round{"round",
                          build.call("+", {recursion->round, build.integer(1, TypeId::int8)})};
  for (BoundQuery* term : {&first, &step}) {
    store_varying_queries(binder, *recursion, *term->rows.root);
    if (!query.all) keep_new_rows(binder, *term, recursion->table);
    term->columns.push_back(term == &first ? first_round : next_round);
    recursion->preludes.push_back(
        make_prelude(binder, term == &first ? Prelude::Kind::fill : Prelude::Kind::repeat,
                     write_scratch_table(binder, std::move(*term), recursion->table)));
  }
  recursion->preludes.back().round = recursion->round;
  recursion->preludes.back().is_distinct = !query.all;
  return CommonTable{.syntax = &syntax, .recursion = recursion};
}

ExpressionId round_counter(Binder& binder) {
  return binder.build.run_time_value(first_round_slot + binder.scratch_tables, int64_t{1},
                                     {TypeId::int8});
}

BoundQuery bind_self_reference(Binder& binder, Recursion& recursion) {
  const bool is_repeated = std::exchange(recursion.reference, binder.build.position) >= 0;
  if (!recursion.forbidden_within.empty())
    fail_reference(recursion, concat("within ", recursion.forbidden_within));
  if (is_repeated) fail_reference(recursion, "more than once");
  Builder& build = binder.build;
  BoundQuery query = scan_scratch_table(binder, recursion.table);

  binder.stack(query.rows,
               Filter{{build.compare(ExpressionKind::equal, query.columns.back().expression,
                                     recursion.round)}});
  query.columns.pop_back();
  return query;
}

BoundQuery read_recursion(Binder& binder, Recursion& recursion) {
  for (Prelude& prelude : std::exchange(recursion.preludes, {})) {
    binder.preludes.push_back(std::move(prelude));
  }
  BoundQuery query = scan_scratch_table(binder, recursion.table);
  // Queries rely on getting the rows round by round. The sort is dropped where no order shows.
  binder.stack(query.rows, Sort{{{query.columns.back().expression}}});
  query.columns.pop_back();
  return query;
}

}  // namespace hotshard::sql
