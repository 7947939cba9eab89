// Finds the cheapest order for a graph of joins, and builds it.
#pragma once

#include "plan/order/join_graph.h"

namespace hotshard::planning {

/// The result has its keys and estimates.
PlanPointer join_in_best_order(Plan& plan, JoinGraph graph, const PlannerContext& context);

}  // namespace hotshard::planning
