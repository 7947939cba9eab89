#include "sql/query/queries.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "sql/expression/containers.h"
#include "sql/expression/expressions.h"
#include "sql/expression/windows.h"
#include "sql/query/from.h"
#include "sql/query/recursion.h"
#include "sql/query/select.h"
#include "sql/query/shared_queries.h"
#include "sql/write/row_locks.h"
#include "sql/write/with_writes.h"

namespace hotshard::sql {
namespace {

BoundQuery bind_values(Binder& binder, const SelectStmt& syntax, const Scope& outer) {
  Level level{.clause = {"VALUES"}};
  const Scope scope{.outer = &outer, .level = &level};
  const Items<List> rows(syntax.valuesLists);
  std::vector<ExpressionIds> columns;
  ExpressionIds cells;
  for (const List* row : rows) {
    cells.clear();
    for (const Node* cell : Items(row)) {
      const std::optional<NamedValues> fields = expand_fields(binder, cell, scope);
      if (!fields) cells.push_back(bind_expression(binder, cell, scope));
      for (const Output& field : fields.value_or(NamedValues{})) cells.push_back(field.expression);
    }
    if (row == rows[0]) columns.resize(cells.size());
    if (cells.size() != columns.size()) {
      fail("42601", "VALUES lists must all be the same length", position_of(Items(row)[0]));
    }
    for (size_t i = 0; i < cells.size(); ++i) columns[i].push_back(cells[i]);
  }
  const size_t width = columns.size();
  Values values{.rows = rows.size(), .cells = ExpressionIds(width * rows.size())};
  BoundQuery query;
  for (size_t i = 0; i < width; ++i) {
    const std::string name = concat("column", i + 1);
    binder.build.position = position_of(Items(rows[0])[std::min(i, length(rows[0]) - 1)]);
    values.columns.push_back(binder.add_column(name, binder.build.unify(columns[i], "VALUES")));
    query.columns.push_back({name, binder.read(values.columns.back())});
    for (size_t row = 0; row < rows.size(); ++row) values.cells[row * width + i] = columns[i][row];
  }
  query.rows = binder.leaf(std::move(values));
  binder.close_level(query.rows, level);
  return query;
}

bool has_own_clauses(const SelectStmt& syntax) {
  return syntax.sortClause != nullptr || syntax.limitCount != nullptr ||
         syntax.limitOffset != nullptr || syntax.withClause != nullptr ||
         syntax.lockingClause != nullptr;
}

/// A chain of UNIONs is one operator, so that its length is no nesting.
std::vector<const SelectStmt*> branches_of(const SelectStmt& syntax) {
  std::vector<const SelectStmt*> branches{syntax.rarg};
  const SelectStmt* left = syntax.larg;
  for (; syntax.op == SETOP_UNION && left->op == SETOP_UNION && left->all == syntax.all &&
         !has_own_clauses(*left);
       left = left->larg) {
    branches.push_back(left->rarg);
  }
  branches.push_back(left);
  std::reverse(branches.begin(), branches.end());
  return branches;
}

SetKind set_kind(const SelectStmt& syntax) {
  if (syntax.op == SETOP_UNION) return SetKind::union_all;
  if (syntax.op == SETOP_EXCEPT) return syntax.all ? SetKind::except_all : SetKind::except;
  return syntax.all ? SetKind::intersect_all : SetKind::intersect;
}

BoundQuery bind_set_operation(Binder& binder, const SelectStmt& syntax, const Scope& outer) {
  const std::string_view keyword = syntax.op == SETOP_UNION    ? "UNION"
                                   : syntax.op == SETOP_EXCEPT ? "EXCEPT"
                                                               : "INTERSECT";
  const std::vector<const SelectStmt*> branches = branches_of(syntax);
  binder.longest_chain = std::max(binder.longest_chain, branches.size());
  BoundQuery query;
  std::vector<Rows> inputs;
  SetOperation operation{.kind = set_kind(syntax)};
  for (const SelectStmt* branch : branches) {
    BoundQuery bound = bind_query(binder, node_of(branch), &outer, true);
    if (inputs.empty()) query.columns = bound.columns;
    if (branch->targetList != nullptr)
      binder.build.position = Items<ResTarget>(branch->targetList)[0]->location;
    if (bound.columns.size() != query.columns.size()) {
      binder.fail("42601", concat("each ", keyword, " query must have the same number of columns"));
    }
    ExpressionIds& sources = operation.sources.emplace_back();
    for (const Output& column : bound.columns) sources.push_back(column.expression);
    inputs.push_back(std::move(bound.rows));
  }
  for (size_t i = 0; i < query.columns.size(); ++i) {
    ExpressionIds values;
    for (const ExpressionIds& sources : operation.sources) values.push_back(sources[i]);
    operation.columns.push_back(
        binder.add_column(query.columns[i].name, binder.build.unify(values, keyword)));
    for (size_t input = 0; input < values.size(); ++input)
      operation.sources[input][i] = values[input];
    query.columns[i].expression = binder.read(operation.columns.back());
  }
  query.rows = binder.combine(std::move(operation), inputs);
  if (syntax.op == SETOP_UNION && !syntax.all && query.columns.empty()) {
    binder.stack(query.rows, Limit{binder.build.integer(1, TypeId::int8), {}});
  } else if (syntax.op == SETOP_UNION && !syntax.all) {
    Aggregate distinct;
    for (Output& column : query.columns) {
      column.expression = binder.define(distinct.keys, column.name, column.expression);
    }
    binder.stack(query.rows, std::move(distinct));
  }
  return query;
}

/// Of VALUES or a set operation, which has only its output columns to sort by.
std::vector<SortKey> bind_output_order(Binder& binder, const SelectStmt& syntax, const Scope& outer,
                                       const NamedValues& columns) {
  if (syntax.sortClause == nullptr) return {};
  std::vector<SelectItem> items;
  for (const Output& column : columns) items.push_back({column.name, column.expression});
  Level level{.clause = {"ORDER BY"}};
  const Scope scope{
      .outer = &outer, .level = &level, .sources = {{"", std::make_shared<ColumnSet>(columns)}}};
  std::vector<SortKey> order;
  for (const SortBy* key : Items<SortBy>(syntax.sortClause)) {
    const std::optional<size_t> index = find_item(binder, key->node, items, "ORDER BY");
    order.push_back(
        sort_key(*key, index ? items[*index].expression
                             : binder.build.settle(bind_expression(binder, key->node, scope))));
  }
  if (level.subqueries > 0) binder.unsupported("a subquery in the ORDER BY of a set operation");
  return order;
}

std::optional<ExpressionId> bind_count(Binder& binder, const Node* node, const Scope& scope,
                                       std::string_view clause) {
  if (node == nullptr) return std::nullopt;
  Builder& build = binder.build;
  const Override at(build.position, position_of(node));
  scope.level->clause = {clause};
  const ExpressionId count =
      build.require(bind_expression(binder, node, scope), TypeId::int8, clause);
  const std::string_view code = clause == "LIMIT" ? "2201W" : "2201X";
  const std::string negative = concat(clause, " must not be negative");
  if (build[count].is_volatile) binder.unsupported(concat(clause, " with a volatile function"));
  if (!build[count].is_constant) {
    const ExpressionId failure = build.call("$fail", {build.text(code), build.text(negative)});
    return build.case_when({build.compare(ExpressionKind::less, count, build.integer(0)),
                            build.convert(failure, TypeId::int4), count});
  }
  if (!build.is_literal(count)) return count;
  if (is_null(build[count].value)) return std::nullopt;
  if (std::get<int64_t>(*build[count].value) < 0) binder.fail(code, negative);
  return count;
}

/// The operator takes constants only, so other counts are tested against the rows' numbers.
void limit_by_numbering(Binder& binder, Rows& rows, const Limit& limit,
                        const std::vector<SortKey>& order) {
  Builder& build = binder.build;
  Project counts;
  const auto count_or = [&](std::optional<ExpressionId> count, int64_t none) {
    const ExpressionId fallback = build.integer(none, TypeId::int8);
    return count ? binder.define(counts.columns, "count", build.coalesce({*count, fallback}))
                 : fallback;
  };
  const ExpressionId skipped = count_or(limit.offset, 0);
  const ExpressionId wanted = count_or(limit.count, INT64_MAX);
  const ExpressionId number = add_ranking(binder, rows, WindowKind::row_number, {}, order);
  binder.stack(rows, std::move(counts));
  binder.stack(rows, Filter{{build.compare(ExpressionKind::greater, number, skipped),
                             build.compare(ExpressionKind::less_equal,
                                           build.call("-", {number, skipped}), wanted)}});
}

void add_common_table(Binder& binder, const CommonTableExpr& syntax, Scope& scope) {
  binder.build.position = syntax.location;
  if (tag_of(syntax.ctequery) != T_SelectStmt) return add_with_write(binder, syntax, scope);
  if (scope.unbound != nullptr) {
    scope.unbound->started.push_back(&syntax);
    if (std::optional<CommonTable> recursive = bind_recursion(binder, syntax, scope))
      return scope.common_tables.push_back(std::move(*recursive));
  }
  Recursion malformed{.name = syntax.ctename,
                      .forbidden_within = "anything but the second term of a plain UNION"};
  const Override recursion(scope.recursion, scope.unbound != nullptr ? &malformed : nullptr);
  const uint32_t before = names_read(scope.outer);
  binder.read_correlated.erase(&syntax);
  auto read_before = binder.read_correlated;
  BoundQuery query = bind_query(binder, syntax.ctequery, &scope);
  rename_columns(query.columns, syntax.aliascolnames,
                 concat("WITH query ", quoted(syntax.ctename)));
  if (syntax.search_clause || syntax.cycle_clause)
    fail("42601", "WITH query is not recursive", syntax.location);
  CommonTable table;
  if (names_read(scope.outer) == before) {
    table = share_query(binder, syntax.ctename, std::move(query));
    if (syntax.ctematerialized != CTEMaterializeDefault) {
      binder.plan.shared.back().materialized = syntax.ctematerialized == CTEMaterializeAlways;
    }
  } else {
    // This copy was only for its errors.
    binder.read_correlated = std::move(read_before);
  }
  table.syntax = &syntax;
  store_beside_writes(binder, table);
  scope.common_tables.push_back(std::move(table));
}

}  // namespace

void sort_and_limit(Binder& binder, const SelectStmt& syntax, const Scope& outer, Rows& rows,
                    std::vector<SortKey> order) {
  Builder& build = binder.build;
  Level level;
  const Scope scope{.outer = &outer, .level = &level};
  Limit limit{bind_count(binder, syntax.limitCount, scope, "LIMIT"),
              bind_count(binder, syntax.limitOffset, scope, "OFFSET")};
  if (syntax.limitOption == LIMIT_OPTION_WITH_TIES && tag_of(syntax.limitCount) == T_A_Const &&
      as<A_Const>(syntax.limitCount).isnull)
    binder.fail("2201W", "row count cannot be null in FETCH FIRST ... WITH TIES clause");
  const bool has_ties = syntax.limitOption == LIMIT_OPTION_WITH_TIES && limit.count;
  if ((limit.count && !build[*limit.count].is_constant) ||
      (limit.offset && !build[*limit.offset].is_constant)) {
    if (has_ties) binder.unsupported("WITH TIES with a column or a subquery as its count");
    limit_by_numbering(binder, rows, std::exchange(limit, {}), order);
    binder.close_level(rows, level);
  } else if (has_ties) {
    const ExpressionId rank = add_ranking(binder, rows, WindowKind::rank, {}, order);
    const ExpressionId last =
        limit.offset ? build.call("+", {*limit.count, *limit.offset}) : *limit.count;
    const ExpressionId takes_any =
        build.compare(ExpressionKind::greater, *limit.count, build.integer(0));
    binder.stack(rows, Filter{{takes_any, build.compare(ExpressionKind::less_equal, rank, last)}});
    limit.count.reset();
  }
  if (!order.empty()) binder.stack(rows, Sort{std::move(order)});
  if (limit.count || limit.offset) binder.stack(rows, limit);
}

uint32_t names_read(const Scope* scope) {
  uint32_t total = 0;
  for (; scope != nullptr; scope = scope->outer) {
    if (scope->level != nullptr) total += scope->level->uses.names;
  }
  return total;
}

void bind_with(Binder& binder, const WithClause* with, Scope& scope) {
  if (with == nullptr) return;
  std::unordered_set<std::string_view> names;
  for (const CommonTableExpr* syntax : Items<CommonTableExpr>(with->ctes)) {
    if (names.insert(syntax->ctename).second) continue;
    fail("42712", concat("WITH query ", quoted(syntax->ctename), " specified more than once"),
         syntax->location);
  }
  RecursiveList list{scope, with->ctes};
  const Override unbound(scope.unbound, with->recursive ? &list : nullptr);
  for (const CommonTableExpr* syntax : Items<CommonTableExpr>(with->ctes)) {
    if (!std::ranges::contains(list.started, syntax)) add_common_table(binder, *syntax, scope);
  }
}

bool bind_later_query(Binder& binder, RecursiveList& list, std::string_view name) {
  for (const CommonTableExpr* syntax : Items<CommonTableExpr>(list.queries)) {
    if (name != syntax->ctename) continue;
    if (std::ranges::contains(list.started, syntax))
      binder.unsupported("mutual recursion between WITH items");
    const Override at(binder.build.position, binder.build.position);
    add_common_table(binder, *syntax, list.scope);
    return true;
  }
  return false;
}

BoundQuery bind_query(Binder& binder, const Node* node, const Scope* outer, bool keeps_untyped) {
  if (tag_of(node) != T_SelectStmt) binder.unsupported("a statement other than SELECT as a query");
  const auto& syntax = as<SelectStmt>(node);
  const Override at(binder.build.position, binder.build.position);
  const Override nesting(binder.query_nesting, binder.query_nesting + 1);
  if (binder.query_nesting > max_query_nesting) {
    binder.fail("54001", concat("subqueries, views or set operations are nested more than ",
                                max_query_nesting, " levels deep"));
  }
  if (syntax.intoClause != nullptr) binder.fail("42601", "SELECT ... INTO is not allowed here");
  Scope scope{.outer = outer};
  bind_with(binder, syntax.withClause, scope);
  const bool is_select = syntax.op == SETOP_NONE && syntax.valuesLists == nullptr;
  BoundQuery query = is_select                 ? bind_select(binder, syntax, scope, keeps_untyped)
                     : syntax.op == SETOP_NONE ? bind_values(binder, syntax, scope)
                                               : bind_set_operation(binder, syntax, scope);
  if (syntax.lockingClause != nullptr) note_row_locks(binder, syntax, query.rows);
  if (is_select) return query;
  sort_and_limit(binder, syntax, scope, query.rows,
                 bind_output_order(binder, syntax, scope, query.columns));
  return query;
}

}  // namespace hotshard::sql
