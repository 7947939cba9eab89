#include "plan/planner.h"

#include "plan/order/estimator.h"
#include "plan/passes.h"
#include "plan/rewrite/loop.h"
#include "plan/verify.h"

namespace hotshard {
namespace {

using namespace planning;

void number_tree(PlanOperator& op, uint32_t& next) {
  op.id = next;
  if (!is<Filter, Project>(op)) ++next;
  for (const PlanPointer& input : op.inputs) number_tree(*input, next);
}

}  // namespace

void plan_statement(Plan& plan, const PlannerContext& context, const Loop* loop) {
  const auto verify = [&](Pass after) {
    if (context.settings.debug_verify_plans) verify_plan(plan, after, context.settings);
  };
  if (loop != nullptr) open_loop(plan, *loop);
  fold_values(plan, context);
  expand_subqueries(plan, context);
  verify(Pass::expand_subqueries);
  sort_shared_plans(plan);
  verify(Pass::sort_shared_plans);
  inline_shared_plans(plan, context.settings);
  verify(Pass::inline_shared_plans);
  inline_projects(plan);
  verify(Pass::inline_projects);
  fold_constants(plan, context);
  verify(Pass::fold_constants);
  if (decorrelate(plan, context)) inline_projects(plan);
  verify(Pass::decorrelate);
  push_down_filters(plan, context);
  verify(Pass::push_down_filters);
  ColumnSet carried = prune(plan);
  verify(Pass::prune);
  if (lower_aggregates(plan, context.settings)) carried = prune(plan);
  verify(Pass::lower_aggregates);

  Estimator estimator(plan, std::move(carried));
  order_joins(plan, estimator, context);
  verify(Pass::order_joins);
  loop != nullptr ? close_loop(plan, *loop) : reduce_early(plan, estimator, context);
  verify(Pass::reduce_early);
  distribute(plan, estimator, context);
  verify(Pass::distribute);
  number_operators(plan);
}

void number_operators(Plan& plan) {
  plan.operator_count = 0;
  number_tree(*plan.root, plan.operator_count);
  for (size_t i = plan.shared.size(); i-- > 0;) {
    number_tree(*plan.shared[i].root, plan.operator_count);
  }
}

}  // namespace hotshard
