// Building, copying and analysing trees of operators for the planner.
#pragma once

#include <string>
#include <vector>

#include "base/function_ref.h"
#include "plan/expression_tools.h"

namespace hotshard::planning {

using OperatorDetails = decltype(PlanOperator::details);

template <class Details>
Details* as(PlanOperator& op) {
  return std::get_if<Details>(&op.details);
}
template <class Details>
const Details* as(const PlanOperator& op) {
  return std::get_if<Details>(&op.details);
}
template <class... Details>
bool is(const PlanOperator& op) {
  return (std::holds_alternative<Details>(op.details) || ...);
}

PlanPointer make_operator(OperatorDetails details);
/// One row with no columns.
PlanPointer make_unit();
bool is_unit(const PlanOperator& op);
/// Puts an operator above `op`, with the same estimate.
void wrap(PlanPointer& op, OperatorDetails details);
/// Replaces `op` by one of its inputs.
void unwrap(PlanPointer& op, size_t input = 0);
/// `op` becomes the left side.
void add_join(PlanPointer& op, Join join, PlanPointer right);
void add_filter(PlanPointer& op, ExpressionList conditions);
void add_project(PlanPointer& op, std::vector<Definition> columns);
/// Swaps a join's sides, and keeps its meaning. A mark join has no mirror image.
void mirror(PlanOperator& op);
JoinKind mirrored(JoinKind kind);
/// Whether the join gives nothing for a row of that input that has no partner.
bool drops_unmatched(JoinKind kind, size_t side);

/// A new column for the expression.
Definition define(Plan& plan, ExpressionId id);
/// Makes each slot a column or a literal, computing the others in one Project above `op`.
void compute_above(Plan& plan, PlanPointer& op, const Slots& slots);
/// Adds a key unless it is there, and gives its column's expression.
ExpressionId add_key(Plan& plan, Aggregate& aggregate, ExpressionId key);
/// The same for a call.
ExpressionId add_call(Plan& plan, Aggregate& aggregate, AggregateCall call, Type type);
ExpressionList key_expressions(const Aggregate& aggregate);

/// Parents first.
void for_each_operator(PlanOperator& op, const FunctionRef<void(PlanOperator&)>& visit);
bool any_operator(const PlanOperator& op, const FunctionRef<bool(const PlanOperator&)>& test);
/// Inputs first. `visit` may replace the operator.
void transform(PlanPointer& op, const FunctionRef<void(PlanPointer&)>& visit);
/// The shared plans in order, then the root, each with its outputs. Shared plans that `visit` adds
/// are not visited.
void for_each_tree(Plan& plan, const FunctionRef<void(PlanPointer&, const Slots&)>& visit);
Slots tree_slots(PlanOperator& op);

/// Where this one operator keeps the columns that it defines.
std::vector<ColumnId*> defined_columns(PlanOperator& op);
std::vector<ColumnId> output_columns(const PlanOperator& op);
/// The columns that a tree reads and does not define.
std::vector<ColumnId> free_columns(const Plan& plan, const PlanOperator& op);
size_t depth_of(const PlanOperator& op);
/// Fails with 54001 past the limits. A pass that stacks up operators calls it as it goes.
void check_plan_size(const Plan& plan, const PlanOperator& tree);
/// Of this one operator.
bool is_volatile(const Plan& plan, const PlanOperator& op);
bool has_volatile(const Plan& plan, const PlanOperator& tree);
bool depends_on_arrival(const AggregateCall& call);
/// Whether two runs of the tree are sure to give the same rows.
bool is_repeatable(const Plan& plan, const PlanOperator& tree);
bool has_exactly_one_row(const PlanOperator& op);
/// Guaranteed, of an expression over the operator's output.
bool is_never_null(const Plan& plan, const PlanOperator& op, ExpressionId id);
/// The Sort whose order the operator's output has, or null.
const Sort* ordering_of(const PlanOperator& op);
/// Whether the order of the operator's input shows in its output, or in the order of its output
/// where that is `visible`.
bool input_order_matters(const PlanOperator& op, bool visible);

/// The same columns: only one of the two may stay in the plan.
PlanPointer copy_tree(const PlanOperator& op);

struct Clone {
  PlanPointer root;
  ColumnMap columns;  ///< from the original's
};

/// A copy that defines new columns. The tree has no subquery.
Clone clone_tree(Plan& plan, const PlanOperator& op);
/// Makes a tree with no free columns a shared plan, and `op` a scan that gives these of its
/// columns.
void share(Plan& plan, PlanPointer& op, std::string name, std::vector<ColumnId> columns);
/// Shares the tree, unless it is cheaper to run twice. Its clones then give the same rows.
void prepare_to_reread(Plan& plan, PlanPointer& op, std::string name);

}  // namespace hotshard::planning
