// How an operator's rows lie on the workers.
#pragma once

#include <vector>

#include "plan/operator_tools.h"
#include "plan/order/join_method.h"

namespace hotshard::planning {

struct Placement {
  Locality locality = Locality::partitioned;
  /// For each key of the hash, in order, the expressions that equal it on every row, without
  /// widening casts. With no keys, partitioned rows may be on any node.
  std::vector<ExpressionList> keys{};
  bool on_first_node = false;  ///< of partitioned rows: the other nodes have none
};

Placement hashed_on(const Plan& plan, const ExpressionList& keys);

/// For each key of the placement, the index of a candidate that equals it. Empty unless all have
/// one.
std::vector<size_t> match_keys(const Plan& plan, const Placement& placement,
                               const ExpressionList& candidates);

/// Of a Scan or Values; or of any other operator but a join or union, if it runs where its input
/// is.
Placement placement_after(Plan& plan, const PlanOperator& op, Placement input);
/// Of a join that runs where its inputs are.
Placement placement_after(const Plan& plan, const Join& join, const Placement& probe,
                          const Placement& build);

/// Renames the keys that are among `sources` to the columns at the same index, and drops the
/// others.
Placement renamed(Plan& plan, const Placement& placement, const ExpressionList& sources,
                  const std::vector<ColumnId>& columns);

/// The scan of a stored table whose row id the expression is, if no motion lies between.
const Scan* scan_in_place(const Plan& plan, const PlanOperator& op, ExpressionId row_id);

/// A guess, for costs, at what the operator's placement will be once motions are added.
Placement expected_placement(Plan& plan, const PlanOperator& op);

}  // namespace hotshard::planning
