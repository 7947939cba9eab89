#include "sql/query/select.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "plan/sequence_calls.h"
#include "sql/catalog/catalog_relations.h"
#include "sql/expression/column_names.h"
#include "sql/expression/containers.h"
#include "sql/expression/expressions.h"
#include "sql/expression/windows.h"
#include "sql/query/from.h"
#include "sql/query/grouping.h"
#include "sql/query/queries.h"
#include "sql/query/series.h"
#include "sql/warehouse/redshift/clauses.h"

namespace hotshard::sql {
namespace {

/// A scalar subquery is named after its column.
std::string item_name(const Binder& binder, const ResTarget& target) {
  if (target.name != nullptr) return target.name;
  const Node* node = target.val;
  while (tag_of(node) == T_TypeCast || tag_of(node) == T_CaseExpr) {
    node =
        tag_of(node) == T_TypeCast ? as<TypeCast>(node).arg : node_of(as<CaseExpr>(node).defresult);
  }
  const bool is_scalar = tag_of(node) == T_SubLink && as<SubLink>(node).subLinkType == EXPR_SUBLINK;
  return is_scalar ? binder.subquery_names.at(as<SubLink>(node).subselect)
                   : column_name_of(target.val);
}

std::vector<SelectItem> bind_items(Binder& binder, const List* targets, Scope& scope) {
  Level& level = *scope.level;
  std::vector<SelectItem> items;
  for (const ResTarget* target : Items<ResTarget>(targets)) {
    if (apply_exclusion(*target, items)) continue;
    const Uses before = level.uses;
    const std::optional<NamedValues> expanded = expand_fields(binder, target->val, scope);
    if (expanded) {
      for (const Output& column : *expanded)
        items.push_back(
            {column.name, column.expression, nullptr, level.uses - before, target->location});
    } else {
      const ExpressionId value = bind_expression(binder, target->val, scope);
      items.push_back(
          {item_name(binder, *target), value, target->val, level.uses - before, target->location});
    }
    if (items.size() > max_select_items) {
      fail("54011", concat("a select list can have at most ", max_select_items, " entries"),
           target->location);
    }
    if (target->name == nullptr || expanded) continue;
    const auto [alias, is_new] = scope.aliases.try_emplace(target->name, items.back());
    if (!is_new && alias->second && alias->second->expression != items.back().expression) {
      alias->second.reset();
    }
  }
  return items;
}

/// Finds the item that a key of ORDER BY or DISTINCT ON means, or adds one beyond the visible.
size_t find_or_add_item(Binder& binder, const Node* node, const Scope& scope,
                        std::vector<SelectItem>& items, size_t visible, std::string_view clause) {
  std::optional<size_t> index = find_item(binder, node, {items.data(), visible}, clause);
  if (!index) index = find_same_syntax(binder, node, items);
  if (index) {
    items[*index].expression = binder.build.settle(items[*index].expression);
    return *index;
  }
  const Uses before = scope.level->uses;
  const ExpressionId value = binder.build.settle(bind_expression(binder, node, scope));
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].expression == value) return i;
  }
  items.push_back(
      {column_name_of(node), value, node, scope.level->uses - before, position_of(node)});
  return items.size() - 1;
}

/// Keys are indexes into the items here.
struct Ordering {
  std::vector<SortKey> order;
  ExpressionIds distinct_on;
  bool is_distinct = false;
};

void check_distinct_on(const Ordering& ordering, const std::vector<SelectItem>& items) {
  std::set<ExpressionId> wanted;
  for (const uint32_t index : ordering.distinct_on) wanted.insert(items[index].expression);
  std::set<ExpressionId> missing = wanted;
  for (const SortKey& key : ordering.order) {
    const SelectItem& item = items[key.expression];
    missing.erase(item.expression);
    if (!wanted.contains(item.expression) && !missing.empty()) {
      fail("42P10", "SELECT DISTINCT ON expressions must match initial ORDER BY expressions",
           items[ordering.distinct_on[0]].position);
    }
  }
}

Ordering bind_ordering(Binder& binder, const SelectStmt& syntax, const Scope& scope,
                       std::vector<SelectItem>& items) {
  const size_t visible = items.size();
  Ordering ordering;
  for (const SortBy* key : Items<SortBy>(syntax.sortClause)) {
    ordering.order.push_back(
        sort_key(*key, find_or_add_item(binder, key->node, scope, items, visible, "ORDER BY")));
  }
  for (const Node* node : Items(syntax.distinctClause)) {
    if (node == nullptr) {
      ordering.is_distinct = true;
    } else {
      ordering.distinct_on.push_back(
          find_or_add_item(binder, node, scope, items, visible, "DISTINCT ON"));
    }
  }
  if (ordering.is_distinct && items.size() > visible) {
    fail("42P10", "for SELECT DISTINCT, ORDER BY expressions must appear in select list",
         items[visible].position);
  }
  check_distinct_on(ordering, items);
  return ordering;
}

/// Defines a column for each different item, and makes the items read those.
std::vector<Definition> define_items(Binder& binder, std::vector<SelectItem>& items) {
  std::vector<Definition> definitions;
  std::unordered_map<ExpressionId, ExpressionId> columns;
  for (SelectItem& item : items) {
    if (binder.build.is_untyped(item.expression)) continue;
    const auto [column, is_new] = columns.try_emplace(item.expression);
    if (is_new) column->second = binder.define(definitions, item.name, item.expression);
    item.expression = column->second;
  }
  return definitions;
}

void keep_first_rows(Binder& binder, Rows& rows, const ExpressionIds& keys,
                     std::vector<SortKey> order) {
  std::erase_if(order, [&](const SortKey& key) {
    return std::count(keys.begin(), keys.end(), key.expression) > 0;
  });
  const ExpressionId number =
      add_ranking(binder, rows, WindowKind::row_number, keys, std::move(order));
  const ExpressionId one = binder.build.integer(1, TypeId::int8);
  binder.stack(rows, Filter{{binder.build.compare(ExpressionKind::equal, number, one)}});
}

/// As in PostgreSQL, a sequence numbers the rows that come out, in their order. Takes the volatile
/// items out of the list, unless the order or DISTINCT needs one.
std::vector<SelectItem> postpone_draws(Binder& binder, std::vector<SelectItem>& items,
                                       const Ordering& ordering) {
  const auto is_volatile = [&](size_t index) {
    return binder.build[items[index].expression].is_volatile;
  };
  if (ordering.is_distinct || !ordering.distinct_on.empty() ||
      std::ranges::any_of(ordering.order, is_volatile, &SortKey::expression) ||
      std::ranges::none_of(items, [&](const SelectItem& item) {
        return uses_sequence(binder.plan.expressions, item.expression);
      }))
    return {};
  std::vector<SelectItem> postponed(items.size(), {.expression = binder.build.null()});
  for (size_t i = 0; i < items.size(); ++i) {
    if (!is_volatile(i)) continue;
    postponed[i].name = items[i].name;
    std::swap(postponed[i].expression, items[i].expression);
  }
  return postponed;
}

/// From the select list up. Apart from bind_select, so that the frames of its recursion stay small.
[[gnu::noinline]] NamedValues finish_select(Binder& binder, const SelectStmt& syntax,
                                            const Scope& outer, Rows& rows,
                                            std::vector<SelectItem> items, size_t visible,
                                            Ordering ordering) {
  for (size_t i = 0; i < visible; ++i) {
    const Expression& node = binder.build[items[i].expression];
    if (!node.arguments.empty() && items[i].name != "?column?") {
      binder.plan.expressions.set_alias(items[i].expression, items[i].name);
    }
  }
  std::vector<SelectItem> draws = postpone_draws(binder, items, ordering);
  binder.stack(rows, Project{define_items(binder, items)});
  if (ordering.is_distinct) binder.stack(rows, Aggregate{define_items(binder, items)});
  for (SortKey& key : ordering.order) key.expression = items[key.expression].expression;
  for (ExpressionId& key : ordering.distinct_on) key = items[key].expression;
  if (!ordering.distinct_on.empty())
    keep_first_rows(binder, rows, ordering.distinct_on, ordering.order);
  sort_and_limit(binder, syntax, outer, rows, std::move(ordering.order));
  if (!draws.empty()) binder.stack(rows, Project{define_items(binder, draws)});
  for (size_t i = 0; i < draws.size(); ++i) {
    if (!binder.build.is_untyped(draws[i].expression)) items[i].expression = draws[i].expression;
  }
  NamedValues columns;
  for (size_t i = 0; i < visible; ++i)
    columns.push_back({std::move(items[i].name), items[i].expression});
  return columns;
}

}  // namespace

NamedValues bind_plain_items(Binder& binder, const List* targets, Scope& scope) {
  NamedValues values;
  for (const SelectItem& item : bind_items(binder, targets, scope)) {
    values.push_back({item.name, binder.build.settle(item.expression)});
  }
  scope.aliases.clear();
  return values;
}

std::optional<size_t> find_item(Binder& binder, const Node* node, std::span<const SelectItem> items,
                                std::string_view clause) {
  const int32_t position = position_of(node);
  if (tag_of(node) == T_A_Const) {
    const auto& literal = as<A_Const>(node);
    if (literal.isnull || literal.val.node.type != T_Integer) {
      fail("42601", concat("non-integer constant in ", clause), position);
    }
    const int number = literal.val.ival.ival;
    if (number < 1 || static_cast<size_t>(number) > items.size()) {
      fail("42P10", concat(clause, " position ", number, " is not in select list"), position);
    }
    return number - 1;
  }
  if (tag_of(node) != T_ColumnRef || length(as<ColumnRef>(node).fields) != 1) return std::nullopt;
  const std::string_view name = last_name(as<ColumnRef>(node).fields);
  std::optional<size_t> found;
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].name != name) continue;
    if (found &&
        binder.build.settle(items[*found].expression) != binder.build.settle(items[i].expression)) {
      fail("42702", concat(clause, " ", quoted(name), " is ambiguous"), position);
    }
    found = found.value_or(i);
  }
  return found;
}

std::optional<size_t> find_same_syntax(const Binder& binder, const Node* node,
                                       std::span<const SelectItem> items) {
  // PostgreSQL's comparison recurses along a chain.
  if (binder.longest_chain > max_nesting) return std::nullopt;
  for (size_t i = 0; i < items.size(); ++i) {
    const Expression& bound = binder.build[items[i].expression];
    if ((bound.is_volatile || bound.has_subquery) && same_syntax(node, items[i].syntax)) return i;
  }
  return std::nullopt;
}

BoundQuery bind_select(Binder& binder, const SelectStmt& syntax, const Scope& outer,
                       bool keeps_untyped) {
  const auto level = std::make_unique<Level>();
  level->window_clause = syntax.windowClause;
  Scope scope{.outer = &outer, .level = level.get()};
  Rows rows = syntax.fromClause == nullptr ? binder.one_row() : Rows{};
  bind_from(binder, syntax.fromClause, scope, rows);

  level->clause = {"the select list", true, true, true};
  std::vector<SelectItem> items = bind_items(binder, syntax.targetList, scope);
  const size_t visible = items.size();
  const std::optional<SelectItem> qualify = bind_qualify(binder, syntax, scope);
  // Redshift lets every later clause read the aliases.
  if (binder.build.warehouse != Warehouse::redshift) scope.aliases.clear();
  if (ExpressionIds where = bind_conditions(binder, syntax.whereClause, scope, {"WHERE"});
      !where.empty()) {
    binder.stack(rows, Filter{std::move(where)});
  }
  ExpressionIds having = bind_conditions(binder, syntax.havingClause, scope, {"HAVING", true});
  Ordering ordering = bind_ordering(binder, syntax, scope, items);
  for (SelectItem& item : items) {
    if (!keeps_untyped || ordering.is_distinct)
      item.expression = binder.build.settle(item.expression);
  }
  check_window_clause(syntax.windowClause);
  if (qualify) items.push_back(*qualify);
  const bool is_grouped =
      syntax.groupClause != nullptr || !having.empty() || !level->aggregates.empty();
  bind_group_by(binder, syntax, scope, rows, items, visible, having);
  if (syntax.sortClause == nullptr && syntax.distinctClause == nullptr && !is_grouped &&
      level->series.empty() && !qualify && !is_in_catalog_sql(binder)) {
    for (const ExpressionId key : customary_order(scope)) {
      ordering.order.push_back({static_cast<ExpressionId>(items.size())});
      items.push_back({"order", key});
    }
  }
  if (!having.empty()) binder.stack(rows, Filter{std::move(having)});
  for (Window& window : level->windows) binder.stack(rows, std::move(window));
  if (qualify) {
    binder.stack(rows, Filter{{items.back().expression}});
    items.pop_back();
  }
  stack_series(binder, rows, level->series);

  NamedValues columns =
      finish_select(binder, syntax, outer, rows, std::move(items), visible, std::move(ordering));
  binder.close_level(rows, *level);
  return {std::move(rows), std::move(columns)};
}

}  // namespace hotshard::sql
