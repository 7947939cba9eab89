#include "plan/rewrite/ranks.h"

#include <algorithm>

namespace hotshard::planning {

std::optional<uint32_t> wanted_ranks(const Plan& plan, const PlanOperator& op) {
  constexpr int64_t max_ranks = 1000;
  const Window* window = is<Filter>(op) ? as<Window>(*op.inputs[0]) : nullptr;
  if (window == nullptr || window->order.empty() || is_volatile(plan, *op.inputs[0]) ||
      std::ranges::any_of(window->calls, [](const WindowCall& call) {
        return call.kind > WindowKind::dense_rank;
      })) {
    return std::nullopt;
  }
  for (const ExpressionId condition : as<Filter>(op)->conditions) {
    const auto test = as_literal_comparison(plan, condition);
    if (!test || (test->kind != ExpressionKind::equal && test->kind != ExpressionKind::less &&
                  test->kind != ExpressionKind::less_equal))
      continue;
    const auto call =
        std::ranges::find(window->calls, as_column(plan, test->tested), &WindowCall::column);
    if (call == window->calls.end() || call->kind == WindowKind::dense_rank) continue;
    const int64_t ranks = as_integer(plan, test->literal).value_or(0);
    if (ranks > 0 && ranks <= max_ranks) return ranks;
  }
  return std::nullopt;
}

}  // namespace hotshard::planning
