// An aggregate above joins whose calls read only one of their inputs can first run on that input,
// grouped by what the joins and the aggregate need of it. A star's facts are then grouped by their
// integer keys, and only the groups meet the dimensions' strings.
//
// The early aggregate is partial: it moves no rows, and passes them on if they seldom meet. So a
// wrong estimate costs little, and it is tried even where the statistics promise no gain, since
// they cannot see that keys follow from each other.
#pragma once

#include "plan/order/estimator.h"

namespace hotshard::planning {

void aggregate_early(Plan& plan, Estimator& estimator, PlanOperator& op, double nodes);

}  // namespace hotshard::planning
