#include "plan/expression_tools.h"

#include <algorithm>
#include <unordered_set>

#include "plan/cast_rules.h"

namespace hotshard::planning {
namespace {

using enum ExpressionKind;

size_t place_in(const ExpressionList& sorted, ExpressionId id) {
  return std::lower_bound(sorted.begin(), sorted.end(), id) - sorted.begin();
}

ExpressionId combined(Plan& plan, ExpressionKind kind, ExpressionList conditions) {
  if (conditions.empty()) return boolean(plan, kind == logical_and);
  if (conditions.size() == 1) return conditions[0];
  return plan.expressions.predicate(kind, std::move(conditions));
}

bool any_node_fails(const Plan& plan, const ExpressionList& roots,
                    const FunctionRef<bool(const Expression&)>& fails) {
  const Expressions& nodes = plan.expressions;
  return std::ranges::any_of(roots, [&](ExpressionId id) { return nodes[id].can_fail; }) &&
         std::ranges::any_of(nodes.reachable(roots),
                             [&](ExpressionId id) { return fails(nodes[id]); });
}

/// Of the kind that fails only by overflow.
bool is_arithmetic(const Expression& node) {
  if (node.kind != call) return false;
  const std::string_view name = node.function->name;
  return name == "+" || name == "-" || name == "*";
}

/// What is known of a node where some columns are NULL. Each level implies those before it.
enum class Outcome : uint8_t { unknown, not_true, null };

Outcome outcome_of(const Plan& plan, const Expression& node, const ColumnSet& columns,
                   const FunctionRef<Outcome(ExpressionId)>& known) {
  Outcome most = Outcome::unknown;
  Outcome least = Outcome::null;
  for (size_t i = 0; i < node.arguments.size(); ++i) {
    const bool is_case_condition =
        node.kind == case_when && i % 2 == 0 && i + 1 < node.arguments.size();
    if (is_case_condition) continue;
    most = std::max(most, known(node.arguments[i]));
    least = std::min(least, known(node.arguments[i]));
  }
  const auto null_if = [](bool holds) { return holds ? Outcome::null : Outcome::unknown; };
  switch (node.kind) {
    case column: return null_if(columns.contains(node.index));
    case constant:
    case parameter: return null_if(hotshard::is_null(node.value));
    case call: return null_if(node.function->strict && most == Outcome::null);
    case in_list:
      return null_if(node.arguments.size() > 1 && known(node.arguments[0]) == Outcome::null);
    case logical_and: return least == Outcome::null ? least : std::min(most, Outcome::not_true);
    case logical_or:
    case case_when:
    case ExpressionKind::coalesce: return least;
    case logical_not: {
      const Expression& negated = plan.expressions[node.arguments[0]];
      const bool tests_null = negated.kind == ExpressionKind::is_null;
      if (tests_null && known(negated.arguments[0]) == Outcome::null) return Outcome::not_true;
      return null_if(most == Outcome::null);
    }
    case not_distinct:
    case ExpressionKind::is_null:
    case subquery: return Outcome::unknown;
    default: return null_if(most == Outcome::null);
  }
}

std::vector<Outcome> outcomes(const Plan& plan, const ExpressionList& roots,
                              const ColumnSet& columns) {
  const ExpressionList nodes = plan.expressions.reachable(roots);
  std::vector<Outcome> found;
  const auto known = [&](ExpressionId id) { return found[place_in(nodes, id)]; };
  for (const ExpressionId id : nodes) {
    found.push_back(outcome_of(plan, plan.expressions[id], columns, known));
  }
  std::vector<Outcome> result;
  for (const ExpressionId root : roots) result.push_back(known(root));
  return result;
}

}  // namespace

ExpressionId bigint(Plan& plan, int64_t value) {
  return plan.expressions.constant(value, bigint_type);
}

ExpressionId boolean(Plan& plan, bool value) {
  return plan.expressions.constant(int64_t{value}, boolean_type);
}

ExpressionId null_of(Plan& plan, Type type) { return plan.expressions.constant({}, type); }

ExpressionId compare(Plan& plan, ExpressionKind kind, ExpressionId left, ExpressionId right) {
  return plan.expressions.predicate(kind, {left, right});
}

ExpressionId negation(Plan& plan, ExpressionId condition) {
  const Expression& node = plan.expressions[condition];
  if (node.kind == logical_not) return node.arguments[0];
  return plan.expressions.predicate(logical_not, {condition});
}

ExpressionId null_test(Plan& plan, ExpressionId value) {
  return plan.expressions.predicate(ExpressionKind::is_null, {value});
}

ExpressionId conjunction(Plan& plan, ExpressionList conditions) {
  return combined(plan, logical_and, std::move(conditions));
}

ExpressionId disjunction(Plan& plan, ExpressionList conditions) {
  return combined(plan, logical_or, std::move(conditions));
}

ExpressionId case_of(Plan& plan, ExpressionList arguments) {
  const Type type = plan.expressions[arguments[1]].type;
  return plan.expressions.intern(
      {.kind = case_when, .type = type, .arguments = std::move(arguments)});
}

ExpressionId only_when(Plan& plan, ExpressionId condition, ExpressionId value) {
  return case_of(plan, {condition, value, null_of(plan, plan.expressions[value].type)});
}

ExpressionId coalesce(Plan& plan, ExpressionId value, ExpressionId fallback) {
  return plan.expressions.intern({.kind = ExpressionKind::coalesce,
                                  .type = plan.expressions[value].type,
                                  .arguments = {value, fallback}});
}

ExpressionId one_of(Plan& plan, ExpressionId value, ExpressionList literals) {
  if (literals.empty()) return boolean(plan, false);
  if (literals.size() == 1) return compare(plan, equal, value, literals[0]);
  literals.insert(literals.begin(), value);
  return plan.expressions.predicate(in_list, std::move(literals));
}

ExpressionKind commuted(ExpressionKind comparison) {
  switch (comparison) {
    case less: return greater;
    case less_equal: return greater_equal;
    case greater: return less;
    case greater_equal: return less_equal;
    default: return comparison;
  }
}

std::optional<ColumnId> as_column(const Plan& plan, ExpressionId id) {
  const Expression& node = plan.expressions[id];
  return node.kind == column ? std::optional(node.index) : std::nullopt;
}

std::optional<int64_t> as_integer(const Plan& plan, ExpressionId id) {
  const Expression& node = plan.expressions[id];
  const auto* value = std::get_if<int64_t>(&*node.value);
  return is_literal(node) && value != nullptr ? std::optional(*value) : std::nullopt;
}

std::vector<ColumnId> columns_of(const Plan& plan, ExpressionId id) {
  return plan.expressions.columns_of({&id, 1});
}

bool contains(std::span<const uint32_t> ids, uint32_t id) {
  return std::find(ids.begin(), ids.end(), id) != ids.end();
}

Slots slots_of(ExpressionList& expressions) {
  Slots slots;
  for (ExpressionId& id : expressions) slots.push_back(&id);
  return slots;
}

std::optional<LiteralComparison> as_literal_comparison(const Plan& plan, ExpressionId id) {
  const Expression& node = plan.expressions[id];
  if (!is_comparison(node.kind)) return std::nullopt;
  const ExpressionId left = node.arguments[0];
  const ExpressionId right = node.arguments[1];
  if (is_literal(plan.expressions[right])) return LiteralComparison{node.kind, left, right};
  if (is_literal(plan.expressions[left]))
    return LiteralComparison{commuted(node.kind), right, left};
  return std::nullopt;
}

void rewrite(Plan& plan, const Slots& slots,
             const FunctionRef<ExpressionId(ExpressionId, ExpressionId)>& step) {
  ExpressionList roots;
  for (const ExpressionId* slot : slots) roots.push_back(*slot);
  const ExpressionList nodes = plan.expressions.reachable(roots);
  ExpressionList results;
  results.reserve(nodes.size());
  ExpressionList arguments;
  for (const ExpressionId id : nodes) {
    arguments = plan.expressions[id].arguments;
    for (ExpressionId& argument : arguments) argument = results[place_in(nodes, argument)];
    ExpressionId rebuilt = id;
    if (arguments != plan.expressions[id].arguments) {
      Expression copy = plan.expressions[id];
      copy.arguments = arguments;
      rebuilt = plan.expressions.intern(std::move(copy));
    }
    results.push_back(step(id, rebuilt));
  }
  for (size_t i = 0; i < slots.size(); ++i) *slots[i] = results[place_in(nodes, roots[i])];
}

void substitute(Plan& plan, const Slots& slots, const ColumnMap& columns) {
  if (columns.empty()) return;
  rewrite(plan, slots, [&](ExpressionId original, ExpressionId rebuilt) {
    const auto read = as_column(plan, original);
    const auto found = read ? columns.find(*read) : columns.end();
    return found == columns.end() ? rebuilt : found->second;
  });
}

ExpressionId substitute(Plan& plan, ExpressionId id, const ColumnMap& columns) {
  substitute(plan, Slots{&id}, columns);
  return id;
}

ExpressionList conjuncts_of(Plan& plan, const ExpressionList& conditions) {
  ExpressionList pending(conditions.rbegin(), conditions.rend());
  std::unordered_set<ExpressionId> seen;
  ExpressionList found;
  while (!pending.empty()) {
    const ExpressionId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second || as_integer(plan, id) == 1) continue;
    const Expression& node = plan.expressions[id];
    const Expression* negated =
        node.kind == logical_not ? &plan.expressions[node.arguments[0]] : nullptr;
    if (node.kind == logical_and) {
      pending.insert(pending.end(), node.arguments.rbegin(), node.arguments.rend());
    } else if (negated != nullptr && negated->kind == logical_not) {
      pending.push_back(negated->arguments[0]);
    } else if (negated != nullptr && negated->kind == logical_or) {
      const ExpressionList branches(negated->arguments.rbegin(), negated->arguments.rend());
      for (const ExpressionId branch : branches) pending.push_back(negation(plan, branch));
    } else {
      found.push_back(id);
    }
  }
  return found;
}

ExpressionList disjuncts_of(const Plan& plan, ExpressionId condition) {
  ExpressionList pending{condition};
  std::unordered_set<ExpressionId> seen;
  ExpressionList found;
  while (!pending.empty()) {
    const ExpressionId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    const Expression& node = plan.expressions[id];
    if (node.kind == logical_or) {
      pending.insert(pending.end(), node.arguments.rbegin(), node.arguments.rend());
    } else {
      found.push_back(id);
    }
  }
  return found;
}

std::vector<bool> null_with(const Plan& plan, const ExpressionList& roots,
                            const ColumnSet& columns) {
  std::vector<bool> result;
  for (const Outcome outcome : outcomes(plan, roots, columns)) {
    result.push_back(outcome == Outcome::null);
  }
  return result;
}

bool rejects_nulls(const Plan& plan, const ExpressionList& conditions, const ColumnSet& columns) {
  const std::vector<Outcome> found = outcomes(plan, conditions, columns);
  return std::any_of(found.begin(), found.end(), [](Outcome o) { return o != Outcome::unknown; });
}

bool fails_on_ordinary_values(const Plan& plan, const Expression& node) {
  if (node.kind == cast) {
    const Type from = plan.expressions[node.arguments[0]].type;
    const bool narrows = is_string(from.id) || node.type.length >= 0 || is_integer(node.type.id);
    return narrows && cast_can_fail(from, node.type);
  }
  if (node.kind != call || !node.function->can_fail || is_arithmetic(node)) return false;
  const std::string_view name = node.function->name;
  // With a literal divisor, pattern or length, it fails on every row or on none.
  const bool is_settled_by_literals =
      name == "/" || name == "%" || name.contains("~") || name.starts_with("substr");
  return !is_settled_by_literals ||
         !std::all_of(node.arguments.begin() + 1, node.arguments.end(),
                      [&](ExpressionId id) { return is_literal(plan.expressions[id]); });
}

bool needs_guard(const Plan& plan, const ExpressionList& roots) {
  return any_node_fails(
      plan, roots, [&](const Expression& node) { return fails_on_ordinary_values(plan, node); });
}

bool fails_on_markers(const Plan& plan, const ExpressionList& roots) {
  return any_node_fails(plan, roots, [&](const Expression& node) {
    const TypeId type = node.type.id;
    const bool overflows = is_arithmetic(node)
                               ? is_integer(type) || is_float(type) || type == TypeId::date
                               : node.kind == cast && type == TypeId::float4;
    return (overflows && node.can_fail && !node.is_constant) ||
           fails_on_ordinary_values(plan, node);
  });
}

bool has_unlike_equals(Type type) {
  if (type.id == TypeId::array) return has_unlike_equals(element_of(type));
  return type.id == TypeId::interval || is_float(type.id) || type.id == TypeId::record ||
         type.id == TypeId::jsonb || type.id == TypeId::super ||
         ((type.id == TypeId::numeric || type.id == TypeId::bpchar) && type.length < 0);
}

ExpressionId without_widening(const Plan& plan, ExpressionId id) {
  while (plan.expressions[id].kind == cast && plan.expressions[id].type.length < 0) {
    const ExpressionId argument = plan.expressions[id].arguments[0];
    const TypeId from = plan.expressions[argument].type.id;
    const TypeId to = plan.expressions[id].type.id;
    const bool widens_integer = is_integer(from) && widens(from, to) && !is_float(to);
    const bool keeps_text = is_plain_text(from) && (to == TypeId::text || to == TypeId::varchar);
    if (from != to && !widens_integer && !keeps_text) break;
    id = argument;
  }
  return id;
}

}  // namespace hotshard::planning
