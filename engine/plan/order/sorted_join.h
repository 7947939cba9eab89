// The searches by which a join finds its pairs in sorted build rows, where a hash of its keys alone
// would leave it too many to test: a range, the latest row before, or an OR.
//
// Every pair that passes the join's conditions is found by some search. Others may be too, so the
// conditions are still tested.
#pragma once

#include <vector>

#include "plan/operator_tools.h"

namespace hotshard::planning {

/// An inequality between the two sides.
struct JoinBound {
  ExpressionId probe = 0;
  ExpressionId build = 0;
  bool build_is_less = false;
};

struct SortedSearch {
  std::vector<JoinKey> keys;      ///< beside the join's own
  std::vector<JoinBound> bounds;  ///< at most two. The build rows are sorted by the first
};

/// One for each branch of an OR, or else one. None where the conditions offer nothing to search by.
std::vector<SortedSearch> searches_of(const Plan& plan, const PlanOperator& join);
/// A search evaluates its sides on every row. This keeps `a.n < 100 AND a.n * 10 > b.n` from
/// overflowing.
void guard_searches(Plan& plan, PlanOperator& join);
/// Whether the condition might offer something, depending on the join's sides.
bool may_be_searched(const Plan& plan, ExpressionId condition);

/// Sets Join::nearest beneath a Filter on a window's rank, or an Aggregate of one extreme, that
/// keeps only the partners next to a bound. Tells whether it did.
bool want_nearest(Plan& plan, PlanOperator& op);

}  // namespace hotshard::planning
