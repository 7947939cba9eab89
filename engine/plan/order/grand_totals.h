// An aggregate OVER () has one value for all rows. As a window it brings every row to the leader.
// Over a large table it is quicker to read the table twice: once for that value, and once to join
// it to each row, both on the nodes.
#pragma once

#include "plan/operator_tools.h"

namespace hotshard::planning {

/// `op` is a Window, with its estimates. It stays as it is unless the join pays.
void join_grand_totals(Plan& plan, PlanPointer& op);

}  // namespace hotshard::planning
