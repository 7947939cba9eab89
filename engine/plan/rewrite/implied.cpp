#include "plan/rewrite/implied.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace hotshard::planning {
namespace {

/// The conjuncts of each branch of an OR; none for any other condition.
std::vector<ExpressionList> branches_of(Plan& plan, ExpressionId condition) {
  const Expression& node = plan.expressions[condition];
  if (node.kind != ExpressionKind::logical_or || node.is_volatile) return {};
  std::vector<ExpressionList> branches;
  for (const ExpressionId branch : disjuncts_of(plan, condition)) {
    branches.push_back(conjuncts_of(plan, {branch}));
  }
  return branches;
}

ExpressionId any_branch(Plan& plan, const std::vector<ExpressionList>& branches) {
  ExpressionList parts;
  for (const ExpressionList& branch : branches) {
    if (branch.empty()) return boolean(plan, true);
    const ExpressionId part = conjunction(plan, branch);
    if (!contains(parts, part)) parts.push_back(part);
  }
  return disjunction(plan, std::move(parts));
}

/// The column that a condition tests against literals only.
std::optional<ExpressionId> tested_column(const Plan& plan, ExpressionId condition) {
  const Expression& node = plan.expressions[condition];
  std::optional<ExpressionId> tested;
  if (node.kind == ExpressionKind::in_list) tested = node.arguments[0];
  if (const auto comparison = as_literal_comparison(plan, condition)) tested = comparison->tested;
  return tested && as_column(plan, *tested) ? tested : std::nullopt;
}

}  // namespace

ExpressionList factored(Plan& plan, const ExpressionList& conditions) {
  ExpressionList result;
  for (const ExpressionId condition : conjuncts_of(plan, conditions)) {
    std::vector<ExpressionList> branches = branches_of(plan, condition);
    ExpressionList common = branches.empty() ? ExpressionList{} : branches[0];
    std::erase_if(common, [&](ExpressionId id) {
      return !std::all_of(branches.begin(), branches.end(), [&](const ExpressionList& branch) {
        return contains(branch, id);
      }) || needs_guard(plan, {id});
    });
    for (ExpressionList& branch : branches) {
      std::erase_if(branch, [&](ExpressionId id) { return contains(common, id); });
    }
    result.insert(result.end(), common.begin(), common.end());
    result.push_back(common.empty() ? condition : any_branch(plan, branches));
  }
  return conjuncts_of(plan, result);
}

std::optional<ExpressionId> implied_by_or(Plan& plan, ExpressionId condition,
                                          const ColumnSet& columns) {
  if (plan.expressions[condition].kind != ExpressionKind::logical_or) return std::nullopt;
  const std::vector<ColumnId> read = columns_of(plan, condition);
  if (!columns.contains_any(read) || columns.contains_all(read)) return std::nullopt;
  std::vector<ExpressionList> branches = branches_of(plan, condition);
  if (branches.empty()) return std::nullopt;
  for (ExpressionList& branch : branches) {
    std::erase_if(branch, [&](ExpressionId id) {
      return !columns.contains_all(columns_of(plan, id)) || needs_guard(plan, {id});
    });
    if (branch.empty()) return std::nullopt;
  }
  return any_branch(plan, branches);
}

ExpressionList implied_by_equality(Plan& plan, const ExpressionList& conditions) {
  std::multimap<ExpressionId, ExpressionId> equals;
  for (const ExpressionId id : conditions) {
    const Expression& node = plan.expressions[id];
    if (node.kind != ExpressionKind::equal) continue;
    if (!as_column(plan, node.arguments[0]) || !as_column(plan, node.arguments[1])) continue;
    equals.emplace(node.arguments[0], node.arguments[1]);
    equals.emplace(node.arguments[1], node.arguments[0]);
  }
  if (equals.empty()) return {};
  ExpressionList all = conditions;
  std::unordered_set<ExpressionId> known(all.begin(), all.end());
  for (size_t i = 0; i < all.size(); ++i) {
    const auto tested = tested_column(plan, all[i]);
    if (!tested) continue;
    for (auto [entry, end] = equals.equal_range(*tested); entry != end; ++entry) {
      ExpressionList arguments = plan.expressions[all[i]].arguments;
      std::replace(arguments.begin(), arguments.end(), *tested, entry->second);
      const ExpressionId copy =
          plan.expressions.predicate(plan.expressions[all[i]].kind, std::move(arguments));
      if (known.insert(copy).second) all.push_back(copy);
    }
  }
  return {all.begin() + static_cast<ptrdiff_t>(conditions.size()), all.end()};
}

}  // namespace hotshard::planning
