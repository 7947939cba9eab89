// A subquery becomes a join, which sees every row, even those for which a CASE or an OR would not
// have run it. These keep it from failing on such rows.
#pragma once

#include "plan/operator_tools.h"

namespace hotshard::planning {

/// For each node with a subquery in it, a condition that is true where its value is needed.
std::unordered_map<ExpressionId, ExpressionId> guards_of(Plan& plan, const ExpressionList& roots);

/// Where the guard is not true, NULL replaces what can fail on a column of `input`, or as the
/// argument of an uncorrelated aggregate.
void apply_guard(Plan& plan, PlanPointer& input, Subquery& subquery, ExpressionId guard);

/// Once decorrelated, a join's right side has rows that no left row asked for, and rows that meet
/// other left rows than their own. A condition on that side must not fail on them.
class Tie {
 public:
  Tie(Plan& plan, const PlanOperator& join);

  /// The condition, with NULL for what can fail wherever the join's own conditions do not hold.
  [[nodiscard]] ExpressionId guard(Plan& plan, ExpressionId condition) const;

 private:
  ColumnSet right_;
  ExpressionList conditions_;
};

}  // namespace hotshard::planning
