#include "plan/order/grand_totals.h"

#include <algorithm>

#include "plan/rewrite/aggregates.h"

namespace hotshard::planning {
namespace {

constexpr double min_rows = 20'000;
/// Of the table's rows. A row costs the window about as much as this many cost a second scan.
constexpr double scanned_per_row = 20;

bool is_grand_total(const WindowCall& call) {
  const bool is_whole =
      call.mode == FrameMode::range || (call.start.kind == BoundKind::unbounded_preceding &&
                                        call.end.kind == BoundKind::unbounded_following);
  return call.kind == WindowKind::aggregate && is_whole && call.exclusion == FrameExclusion::none &&
         can_combine(call.aggregate) && call.aggregate.order.empty();
}

bool is_worth_rereading(const Plan& plan, const PlanOperator& input) {
  const PlanOperator* source = &input;
  while (is<Filter, Project>(*source)) source = source->inputs[0].get();
  return is<Scan>(*source) && !has_volatile(plan, input) &&
         input.estimated_rows >= std::max(min_rows, source->estimated_rows / scanned_per_row);
}

}  // namespace

void join_grand_totals(Plan& plan, PlanPointer& op) {
  const Window& window = *as<Window>(*op);
  if (!window.partition.empty() || !window.order.empty() || window.calls.empty() ||
      is_volatile(plan, *op) || !std::ranges::all_of(window.calls, is_grand_total) ||
      !is_worth_rereading(plan, *op->inputs[0]))
    return;
  Aggregate totals;
  for (const WindowCall& call : window.calls) totals.calls.push_back(call.aggregate);
  Clone input = clone_tree(plan, *op->inputs[0]);
  wrap(input.root, std::move(totals));
  substitute(plan, expression_slots(*input.root), input.columns);
  input.root->estimated_rows = 1;
  op->details = Join{};
  op->inputs.push_back(std::move(input.root));
}

}  // namespace hotshard::planning
