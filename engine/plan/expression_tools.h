// Building, rewriting and analysing expressions for the planner. All of it is linear in the DAG.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "plan/column_set.h"
#include "plan/plan.h"

namespace hotshard::planning {

using ExpressionList = std::vector<ExpressionId>;
using Slots = std::vector<ExpressionId*>;
using ColumnMap = std::unordered_map<ColumnId, ExpressionId>;

inline constexpr Type boolean_type{TypeId::boolean};
inline constexpr Type bigint_type{TypeId::int8};

ExpressionId bigint(Plan& plan, int64_t value);
ExpressionId boolean(Plan& plan, bool value);
ExpressionId null_of(Plan& plan, Type type);
ExpressionId compare(Plan& plan, ExpressionKind kind, ExpressionId left, ExpressionId right);
ExpressionId negation(Plan& plan, ExpressionId condition);
ExpressionId null_test(Plan& plan, ExpressionId value);
ExpressionId conjunction(Plan& plan, ExpressionList conditions);
ExpressionId disjunction(Plan& plan, ExpressionList conditions);
/// Condition, result, …, else. It has the type of the first result.
ExpressionId case_of(Plan& plan, ExpressionList arguments);
/// NULL where the condition is not true.
ExpressionId only_when(Plan& plan, ExpressionId condition, ExpressionId value);
ExpressionId coalesce(Plan& plan, ExpressionId value, ExpressionId fallback);
ExpressionId one_of(Plan& plan, ExpressionId value, ExpressionList literals);

inline bool is_literal(const Expression& node) {
  return node.kind == ExpressionKind::constant || node.kind == ExpressionKind::parameter;
}
inline bool is_comparison(ExpressionKind kind) {
  return kind >= ExpressionKind::equal && kind <= ExpressionKind::greater_equal;
}
/// The comparison that gives the same answer with its sides swapped.
ExpressionKind commuted(ExpressionKind comparison);
std::optional<ColumnId> as_column(const Plan& plan, ExpressionId id);
/// The value of a literal integer that is not NULL.
std::optional<int64_t> as_integer(const Plan& plan, ExpressionId id);
std::vector<ColumnId> columns_of(const Plan& plan, ExpressionId id);
bool contains(std::span<const uint32_t> ids, uint32_t id);
Slots slots_of(ExpressionList& expressions);

/// A comparison of an expression, put on the left, with a literal.
struct LiteralComparison {
  ExpressionKind kind;
  ExpressionId tested;
  ExpressionId literal;
};
std::optional<LiteralComparison> as_literal_comparison(const Plan& plan, ExpressionId id);

/// Rebuilds the expressions bottom-up. `step` gets each node and its rebuilt form, and gives what
/// replaces it.
void rewrite(Plan& plan, const Slots& slots,
             const FunctionRef<ExpressionId(ExpressionId, ExpressionId)>& step);
void substitute(Plan& plan, const Slots& slots, const ColumnMap& columns);
ExpressionId substitute(Plan& plan, ExpressionId id, const ColumnMap& columns);

/// Conditions that are all true exactly when the given ones are, in order and once each.
ExpressionList conjuncts_of(Plan& plan, const ExpressionList& conditions);
ExpressionList disjuncts_of(const Plan& plan, ExpressionId condition);

/// For each root, whether it is NULL wherever all these columns are.
std::vector<bool> null_with(const Plan& plan, const ExpressionList& roots,
                            const ColumnSet& columns);
/// Whether some condition cannot be true where all these columns are NULL.
bool rejects_nulls(const Plan& plan, const ExpressionList& conditions, const ColumnSet& columns);

/// Whether it can fail on ordinary values, as a division or a cast from text can. Overflow aside,
/// only these make it matter which rows an expression is evaluated on.
bool needs_guard(const Plan& plan, const ExpressionList& roots);
/// The same of one node, without its arguments.
bool fails_on_ordinary_values(const Plan& plan, const Expression& node);
/// Whether it needs a guard, or fails on a marker such as 2147483647, 1e308 or the date 'infinity'.
/// A rewrite that PostgreSQL lacks must not show it a row that the query has kept from it.
bool fails_on_markers(const Plan& plan, const ExpressionList& roots);
/// Whether equal values of the type can be told apart, as 1.0 and 1.00 can, or a month and 30 days.
bool has_unlike_equals(Type type);
/// Without the casts that change neither a value's hash nor what it equals.
ExpressionId without_widening(const Plan& plan, ExpressionId id);

}  // namespace hotshard::planning
