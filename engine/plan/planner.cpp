#include "plan/planner.h"

#include "plan/order/estimator.h"
#include "plan/passes.h"

namespace hotshard {
namespace {

using namespace planning;

void number_operators(PlanOperator& op, uint32_t& next) {
  op.id = next;
  if (!is<Filter, Project>(op)) ++next;
  for (const PlanPointer& input : op.inputs) number_operators(*input, next);
}

void rewrite_logical_plan(Plan& plan, const PlannerContext& context) {
  fold_values(plan, context);
  expand_subqueries(plan, context);
  sort_shared_plans(plan);
  inline_shared_plans(plan, context.settings);
  inline_projects(plan);
  fold_constants(plan, context);
  if (decorrelate(plan, context)) inline_projects(plan);
  push_down_filters(plan, context);
}

}  // namespace

void plan_statement(Plan& plan, const PlannerContext& context) {
  rewrite_logical_plan(plan, context);
  ColumnSet carried = prune(plan);
  if (lower_aggregates(plan)) carried = prune(plan);
  Estimator estimator(plan, std::move(carried));
  order_joins(plan, estimator, context);
  reduce_early(plan, estimator, context);
  distribute(plan, estimator, context);
  number_operators(*plan.root, plan.operator_count);
  for (size_t i = plan.shared.size(); i-- > 0;) {
    number_operators(*plan.shared[i].root, plan.operator_count);
  }
}

}  // namespace hotshard
