// Walks the plan from the bottom: estimates each operator, and orders joins and conditions.
#include <algorithm>

#include "plan/order/join_search.h"
#include "plan/order/sorted_join.h"
#include "plan/passes.h"

namespace hotshard::planning {
namespace {

/// In comparisons of integers.
double evaluation_cost(const Plan& plan, ExpressionId condition) {
  constexpr double boxed_cost = 4;
  constexpr double call_cost = 12;
  double cost = 0;
  for (const ExpressionId id : plan.expressions.reachable({&condition, 1})) {
    const Expression& node = plan.expressions[id];
    if (node.arguments.empty()) continue;
    const bool is_boxed = form_of(plan.expressions[node.arguments[0]].type) == Form::bytes;
    cost += !is_boxed ? 1 : node.kind == ExpressionKind::call ? call_cost : boxed_cost;
  }
  return std::max(cost, 1.0);
}

class Orderer {
 public:
  Orderer(Plan& plan, Estimator& estimator, const PlannerContext& context)
      : plan_(plan), estimator_(estimator), context_(context) {}

  void visit(PlanPointer& op) {
    context_.check_deadline();
    const bool as_written = context_.settings.optimizer_join_order == JoinOrder::query;
    if (!as_written && starts_region(plan_, *op)) {
      JoinGraph graph = make_join_graph(plan_, std::move(op), estimator_,
                                        [this](PlanPointer& relation) { visit(relation); });
      op = join_in_best_order(plan_, std::move(graph), context_);
      return;
    }
    for (PlanPointer& input : op->inputs) visit(input);
    Join* join = as<Join>(*op);
    if (join != nullptr) extract_keys(plan_, *join, ColumnSet(output_columns(*op->inputs[1])));
    if (auto* filter = as<Filter>(*op)) order_conditions(filter->conditions);
    if (context_.settings.debug_rewrites && !as_written && want_nearest(plan_, *op) &&
        is<Filter>(*op)) {
      estimator_.estimate(*op->inputs[0]);
    }
    estimator_.estimate(*op);
    if (join == nullptr || join->kind == JoinKind::mark) return;
    if (as_written ? join->mirrored
                   : op->inputs[0]->estimated_rows < op->inputs[1]->estimated_rows) {
      mirror(*op);
    }
  }

 private:
  /// Those that remove the most rows for their cost go first. One that can fail overtakes none.
  void order_conditions(ExpressionList& conditions) const {
    if (conditions.size() < 2 || !context_.settings.debug_rewrites) return;
    std::vector<std::pair<double, ExpressionId>> ordered;
    for (const ExpressionId id : conditions) {
      const double gain = (1 - estimator_.selectivity({id})) / evaluation_cost(plan_, id);
      auto place = ordered.end();
      const bool may_overtake = !plan_.expressions[id].can_fail;
      while (may_overtake && place != ordered.begin() && place[-1].first < gain) --place;
      ordered.insert(place, {gain, id});
    }
    for (size_t i = 0; i < ordered.size(); ++i) conditions[i] = ordered[i].second;
  }

  Plan& plan_;
  Estimator& estimator_;
  const PlannerContext& context_;
};

}  // namespace

void order_joins(Plan& plan, Estimator& estimator, const PlannerContext& context) {
  Orderer orderer(plan, estimator, context);
  for_each_tree(plan, [&](PlanPointer& root, const Slots&) { orderer.visit(root); });
}

}  // namespace hotshard::planning
