// Turns one round of WITH RECURSIVE into a query that runs many rounds, on the leader alone.
//
// Most recursive terms take each row of the last round by itself, through filters and the probe
// sides of joins. Such a term can read its own output, as a queue: every other table is gathered
// and hashed once, and a round costs a few calls. The queue is empty only when every row has been
// through, unless an operator holds rows back, so nothing in such a plan may spill.
#pragma once

#include "plan/planner.h"

namespace hotshard::planning {

/// The logical plan's root is the Write of a round, into a table whose last column is the round's
/// number. Afterwards each row takes its number from the one that it came from.
void open_loop(Plan& plan, const Loop& loop);
/// Once its joins are ordered, feeds the term its own rows.
void close_loop(Plan& plan, const Loop& loop);
// Both fail with 0A000 for a term that needs a whole round at once.

}  // namespace hotshard::planning
