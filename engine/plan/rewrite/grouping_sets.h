// Writes ROLLUP, CUBE and GROUPING SETS in terms of plain aggregates.
#pragma once

#include "plan/operator_tools.h"

namespace hotshard::planning {

void lower_grouping_sets(Plan& plan, PlanOperator& op);

}  // namespace hotshard::planning
