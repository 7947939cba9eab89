#include "sql/expression/aggregates.h"

#include "sql/expression/aggregate_expansion.h"
#include "sql/expression/expressions.h"
#include "sql/expression/windows.h"

namespace hotshard::sql {
namespace {

/// An aggregate belongs to the innermost query whose columns it reads.
class OwnerFinder {
 public:
  explicit OwnerFinder(const Scope& innermost) {
    for (const Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
      if (scope->level != nullptr) levels_.emplace_back(scope->level, scope->level->uses);
    }
  }

  /// With what the arguments have used of it.
  [[nodiscard]] std::pair<Level*, Uses> owner() const {
    for (const auto& [level, before] : levels_) {
      if (level->uses.names != before.names) return {level, level->uses - before};
    }
    return {levels_[0].first, own_uses()};
  }
  [[nodiscard]] Uses own_uses() const { return levels_[0].first->uses - levels_[0].second; }

 private:
  std::vector<std::pair<Level*, Uses>> levels_;
};

}  // namespace

AggregateCall bind_aggregate_parts(Binder& binder, const FuncCall& syntax, const Scope& scope) {
  AggregateCall parts{.distinct = syntax.agg_distinct};
  parts.arguments = bind_expressions(binder, syntax.args, scope);
  if (syntax.agg_filter != nullptr) {
    parts.filter = bind_condition(binder, syntax.agg_filter, scope, "FILTER");
  }
  for (const SortBy* key : Items<SortBy>(syntax.agg_order)) {
    parts.order.push_back(
        sort_key(*key, binder.build.settle(bind_expression(binder, key->node, scope))));
  }
  return parts;
}

ExpressionId bind_aggregate(Binder& binder, const FuncCall& syntax, const Scope& scope) {
  const OwnerFinder finder(scope);
  AggregateCall parts;
  {
    const Override in_call(scope.level->in_call, true);
    parts = bind_aggregate_parts(binder, syntax, scope);
  }
  const auto [level, used] = finder.owner();
  if (used.aggregates > 0 || finder.own_uses().aggregates > 0) {
    binder.fail("42803", "aggregate function calls cannot be nested");
  }
  if (finder.own_uses().windows > 0) {
    binder.fail("42803", "aggregate function calls cannot contain window function calls");
  }
  if (finder.own_uses().series > 0) binder.unsupported("a set-returning function in an aggregate");
  if (!level->clause.allows_aggregates) {
    binder.fail("42803", concat("aggregate functions are not allowed in ", level->clause.name));
  }
  ++level->uses.aggregates;
  return expand_aggregate(binder, syntax, std::move(parts), level->aggregates);
}

ExpressionId bind_grouping(Binder& binder, const GroupingFunc& syntax, const Scope& scope) {
  constexpr size_t max_arguments = 31;
  const OwnerFinder finder(scope);
  ExpressionIds arguments = bind_expressions(binder, syntax.args, scope);
  if (arguments.size() > max_arguments)
    binder.fail("54023", "GROUPING must have fewer than 32 arguments");
  Level& level = *finder.owner().first;
  if (!level.clause.allows_aggregates) {
    binder.fail("42803", concat("grouping operations are not allowed in ", level.clause.name));
  }
  ++level.uses.aggregates;
  for (const GroupingCall& known : level.groupings) {
    if (known.arguments == arguments) return binder.read(known.column);
  }
  level.groupings.push_back(
      {binder.add_column("grouping", {TypeId::int4}), std::move(arguments), syntax.location});
  return binder.read(level.groupings.back().column);
}

}  // namespace hotshard::sql
