#include "plan/order/sorted_join.h"

#include <algorithm>
#include <array>

#include "plan/order/join_graph.h"
#include "plan/rewrite/ranks.h"

namespace hotshard::planning {
namespace {

/// Each takes its own sorted list of the build rows.
constexpr size_t max_branches = 8;

/// Those that codegen/operator/sort_prefix.h maps to numbers.
bool has_ordinals(Type type) {
  return form_of(type) != Form::bytes || is_string(type.id) || type.id == TypeId::numeric;
}

/// Its sides are evaluated on every row, so they must need no guard.
std::optional<JoinBound> as_bound(const Plan& plan, ExpressionId id, const ColumnSet& build) {
  const Expression& node = plan.expressions[id];
  if (node.kind < ExpressionKind::less || node.kind > ExpressionKind::greater_equal ||
      !has_ordinals(plan.expressions[node.arguments[0]].type) || needs_guard(plan, {id})) {
    return std::nullopt;
  }
  return split_sides(plan, id, build).transform([&](JoinKey sides) {
    return JoinBound{
        sides.probe, sides.build,
        (node.kind <= ExpressionKind::less_equal) == (sides.build == node.arguments[0])};
  });
}

void add_parts(const Plan& plan, const ExpressionList& conditions, const ColumnSet& build,
               SortedSearch& search) {
  for (const ExpressionId id : conditions) {
    if (const auto bound = as_bound(plan, id, build)) search.bounds.push_back(*bound);
    if (plan.expressions[id].kind != ExpressionKind::equal || needs_guard(plan, {id})) continue;
    if (const auto key = split_sides(plan, id, build)) search.keys.push_back(*key);
  }
}

/// Keeps the first, and the one that best closes it to a range.
void choose_bounds(std::vector<JoinBound>& bounds) {
  if (bounds.size() <= 2) return;
  const auto merit = [first = bounds[0]](const JoinBound& bound) {
    return (bound.build_is_less != first.build_is_less ? 2 : 0) +
           (bound.probe == first.probe || bound.build == first.build ? 1 : 0);
  };
  bounds[1] = *std::ranges::max_element(bounds.begin() + 1, bounds.end(), {}, merit);
  bounds.resize(2);
}

ExpressionList parts_of(const Plan& plan, ExpressionId branch) {
  const Expression& node = plan.expressions[branch];
  if (node.kind != ExpressionKind::logical_and) return {branch};
  ExpressionList parts;
  for (const ExpressionId id : node.arguments) {
    const Expression& part = plan.expressions[id];
    // As BETWEEN is written.
    parts.append_range(part.kind == ExpressionKind::logical_and ? part.arguments
                                                                : ExpressionList{id});
  }
  return parts;
}

/// Gives each side of a comparison the earlier conditions on that side alone, if it could overflow
/// without them.
void guard_parts(Plan& plan, ExpressionList& parts, const ColumnSet& build,
                 std::array<ExpressionList, 2> guards = {}, bool is_branch = false) {
  for (ExpressionId& id : parts) {
    const std::vector<ColumnId> columns = columns_of(plan, id);
    const ExpressionKind kind = plan.expressions[id].kind;
    if (build.contains_all(columns) || !build.contains_any(columns)) {
      if (!needs_guard(plan, {id})) guards[build.contains_any(columns)].push_back(id);
    } else if (is_comparison(kind) && split_sides(plan, id, build)) {
      ExpressionList sides = plan.expressions[id].arguments;
      for (ExpressionId& side : sides) {
        const ExpressionList& own = guards[build.contains_any(columns_of(plan, side))];
        if (!own.empty() && fails_on_markers(plan, {side}))
          side = only_when(plan, conjunction(plan, own), side);
      }
      id = compare(plan, kind, sides[0], sides[1]);
    } else if (kind == ExpressionKind::logical_or && !is_branch && fails_on_markers(plan, {id})) {
      ExpressionList branches = disjuncts_of(plan, id);
      for (ExpressionId& branch : branches) {
        ExpressionList own = parts_of(plan, branch);
        guard_parts(plan, own, build, guards, true);
        branch = conjunction(plan, std::move(own));
      }
      id = disjunction(plan, std::move(branches));
    }
  }
}

/// Tells whether the join now wants that many rows with the least or greatest `value`, for each row
/// of the side that `others` read.
bool set_nearest(Plan& plan, PlanOperator& op, const SortKey& value, const ExpressionList& others,
                 uint32_t count) {
  Join* join = as<Join>(op);
  if (join == nullptr || join->kind > JoinKind::right || is_volatile(plan, op)) return false;
  for (size_t side = 0; side < 2; ++side) {
    const ColumnSet build(output_columns(*op.inputs[side]));
    if (!drops_unmatched(join->kind, side) ||
        build.contains_any(plan.expressions.columns_of(others)))
      continue;
    const auto found = std::ranges::find_if(join->conditions, [&](ExpressionId id) {
      const auto bound = as_bound(plan, id, build);
      return bound && bound->build_is_less == value.descending &&
             without_widening(plan, bound->build) == without_widening(plan, value.expression);
    });
    if (found == join->conditions.end()) continue;
    guard_parts(plan, join->conditions, build);
    std::rotate(join->conditions.begin(), found, found + 1);
    if (side == 0) mirror(op);
    join->nearest = count;
    op.estimated_rows = std::min(op.estimated_rows, op.inputs[0]->estimated_rows * count);
    return true;
  }
  return false;
}

}  // namespace

std::vector<SortedSearch> searches_of(const Plan& plan, const PlanOperator& op) {
  const Join& join = *as<Join>(op);
  if (join.conditions.empty() || is_volatile(plan, op)) return {};
  const ColumnSet build(output_columns(*op.inputs[1]));
  SortedSearch common;
  add_parts(plan, join.conditions, build, common);
  std::vector<SortedSearch> searches;
  for (const ExpressionId id : join.conditions) {
    const ExpressionList branches = disjuncts_of(plan, id);
    if (join.nearest > 0 || branches.size() < 2 || branches.size() > max_branches) continue;
    for (const ExpressionId branch : branches) {
      SortedSearch& search = searches.emplace_back();
      add_parts(plan, parts_of(plan, branch), build, search);
      // Several bounds of its own are a better search than one inequality in each branch.
      if (search.keys.empty() && search.bounds.size() <= (common.bounds.empty() ? 0 : 1)) {
        searches.clear();
        break;
      }
      search.bounds.append_range(common.bounds);
    }
    if (!searches.empty()) break;
  }
  if (searches.empty() && !common.bounds.empty()) searches.push_back(std::move(common));
  for (SortedSearch& search : searches) choose_bounds(search.bounds);
  return searches;
}

void guard_searches(Plan& plan, PlanOperator& op) {
  Join& join = *as<Join>(op);
  // want_nearest has done it.
  if (join.nearest == 0)
    guard_parts(plan, join.conditions, ColumnSet(output_columns(*op.inputs[1])));
}

bool may_be_searched(const Plan& plan, ExpressionId condition) {
  return std::ranges::all_of(disjuncts_of(plan, condition), [&](ExpressionId branch) {
    return std::ranges::any_of(parts_of(plan, branch), [&](ExpressionId id) {
      const Expression& node = plan.expressions[id];
      return is_comparison(node.kind) && node.kind != ExpressionKind::not_equal &&
             !plan.expressions[node.arguments[0]].is_constant &&
             !plan.expressions[node.arguments[1]].is_constant;
    });
  });
}

bool want_nearest(Plan& plan, PlanOperator& op) {
  if (const auto ranks = wanted_ranks(plan, op)) {
    const Window& window = *as<Window>(*op.inputs[0]);
    return set_nearest(plan, *op.inputs[0]->inputs[0], window.order[0], window.partition, *ranks);
  }
  const Aggregate* aggregate = as<Aggregate>(op);
  if (aggregate == nullptr || aggregate->calls.size() != 1 || is_volatile(plan, op)) return false;
  const AggregateCall& call = aggregate->calls[0];
  return (call.kind == AggregateKind::min || call.kind == AggregateKind::max) && !call.filter &&
         set_nearest(plan, *op.inputs[0], {call.arguments[0], call.kind == AggregateKind::max},
                     key_expressions(*aggregate), 1);
}

}  // namespace hotshard::planning
