#include "plan/rewrite/guards.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace hotshard::planning {
namespace {

/// What must hold of one argument for the later ones to be needed, if anything.
std::optional<ExpressionId> goes_on(Plan& plan, ExpressionKind kind, ExpressionId argument) {
  if (kind == ExpressionKind::coalesce) return null_test(plan, argument);
  if (kind == ExpressionKind::logical_and) return coalesce(plan, argument, boolean(plan, true));
  if (kind == ExpressionKind::logical_or || kind == ExpressionKind::case_when) {
    return negation(plan, coalesce(plan, argument, boolean(plan, false)));
  }
  return std::nullopt;
}

}  // namespace

std::unordered_map<ExpressionId, ExpressionId> guards_of(Plan& plan, const ExpressionList& roots) {
  const ExpressionId always = boolean(plan, true);
  const auto has_subquery = [&](ExpressionId id) { return plan.expressions[id].has_subquery; };
  const auto both = [&](ExpressionId guard, ExpressionList more) {
    if (guard != always) more.insert(more.begin(), guard);
    return conjunction(plan, std::move(more));
  };
  std::unordered_map<ExpressionId, ExpressionId> guards;
  for (const ExpressionId root : roots) guards[root] = always;
  for (const ExpressionId id : plan.expressions.reachable(roots) | std::views::reverse) {
    if (!has_subquery(id)) continue;
    const Expression node = plan.expressions[id];
    ExpressionId reached = guards.at(id);
    ExpressionList passed;
    for (size_t i = 0; i < node.arguments.size(); ++i) {
      const bool is_result = node.kind == ExpressionKind::case_when && i % 2 == 1;

      if (has_subquery(node.arguments[i])) {
        if (!passed.empty()) reached = both(reached, std::exchange(passed, {}));
        const ExpressionId own = is_result ? both(reached, {node.arguments[i - 1]}) : reached;
        ExpressionId& known = guards.try_emplace(node.arguments[i], own).first->second;
        if (known != own)
          known = known == always || own == always ? always : disjunction(plan, {known, own});
      }
      // A CASE's condition counts once its result is behind.
      if (node.kind == ExpressionKind::case_when && !is_result) continue;

      const ExpressionId decider = node.arguments[is_result ? i - 1 : i];
      if (const auto condition = goes_on(plan, node.kind, decider)) passed.push_back(*condition);
    }
  }
  return guards;
}

void apply_guard(Plan& plan, PlanPointer& input, Subquery& subquery, ExpressionId guard) {
  const ColumnSet outer(output_columns(*input));
  Slots slots = tree_slots(*subquery.root);
  slots.push_back(&subquery.expression);
  std::unordered_set<ExpressionId> reads_outer;
  std::optional<Definition> is_needed;
  const auto guarded = [&](ExpressionId value) {
    if (!is_needed) is_needed = define(plan, guard);
    return only_when(plan, plan.read(is_needed->column), value);
  };
  // PostgreSQL runs an uncorrelated subquery only once a row needs it.
  if (subquery.kind == SubqueryKind::scalar && free_columns(plan, *subquery.root).empty()) {
    for_each_operator(*subquery.root, [&](PlanOperator& op) {
      auto* aggregate = as<Aggregate>(op);
      if (aggregate == nullptr || !aggregate->keys.empty()) return;
      for (AggregateCall& call : aggregate->calls) {
        if (call.order.empty() && needs_guard(plan, call.arguments))
          call.arguments[0] = guarded(call.arguments[0]);
      }
    });
  }
  rewrite(plan, slots, [&](ExpressionId id, ExpressionId rebuilt) {
    const std::optional<ColumnId> column = as_column(plan, id);
    const ExpressionList& arguments = plan.expressions[id].arguments;
    if (column ? !outer.contains(*column) : std::ranges::none_of(arguments, [&](ExpressionId each) {
          return reads_outer.contains(each);
        })) {
      return rebuilt;
    }
    reads_outer.insert(id);
    return fails_on_ordinary_values(plan, plan.expressions[id]) ? guarded(rebuilt) : rebuilt;
  });
  if (is_needed) add_project(input, {*is_needed});
}

Tie::Tie(Plan& plan, const PlanOperator& join) : right_(output_columns(*join.inputs[1])) {
  for (const ExpressionId id : conjuncts_of(plan, as<Join>(join)->conditions)) {
    if (!right_.contains_all(columns_of(plan, id))) conditions_.push_back(id);
  }
}

ExpressionId Tie::guard(Plan& plan, ExpressionId condition) const {
  if (conditions_.empty() || contains(conditions_, condition)) return condition;
  const auto guarded = [&](ExpressionId id) {
    const bool is_exposed = needs_guard(plan, {id}) && right_.contains_any(columns_of(plan, id));
    return is_exposed ? only_when(plan, conjunction(plan, conditions_), id) : id;
  };
  if (plan.expressions[condition].kind != ExpressionKind::equal) return guarded(condition);
  // An equality stays one, so that it can be the key of a join with a third relation.
  const ExpressionList sides = plan.expressions[condition].arguments;
  return compare(plan, ExpressionKind::equal, guarded(sides[0]), guarded(sides[1]));
}

}  // namespace hotshard::planning
