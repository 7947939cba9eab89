// Writes percentiles and modes in terms of plain aggregates: from a list of each group's values
// where that is sure to fit in memory, and otherwise from their ranks in a window.
#pragma once

#include <vector>

#include "catalog/settings.h"
#include "plan/operator_tools.h"

namespace hotshard::planning {

/// Gives the columns of the calls that it took out, to be computed above the aggregate.
std::vector<Definition> lower_percentiles(Plan& plan, PlanOperator& op, const Settings& settings);

}  // namespace hotshard::planning
