// Places a plan on the workers. Each operator says where its rows are, and a motion is added where
// its parent needs them elsewhere. distribute.cpp has most operators; joins and writes have their
// own files.
#pragma once

#include <vector>

#include "plan/distribute/placement.h"
#include "plan/order/estimator.h"

namespace hotshard::planning {

class Distributor {
 public:
  Distributor(Plan& plan, Estimator& estimator, const PlannerContext& context)
      : plan_(plan), estimator_(estimator), context_(context), settings_(context.settings) {}

  void run();

 private:
  /// `ordered` tells whether the order of the operator's rows can be seen.
  Placement visit(PlanPointer& op, bool ordered);
  Placement visit_row_by_row(PlanOperator& op, bool ordered);
  Placement visit_aggregate(PlanOperator& op);
  Placement visit_window(PlanOperator& op, std::optional<uint32_t> ranks);
  Placement visit_sort(PlanOperator& op);
  Placement visit_limit(PlanOperator& op);
  Placement visit_union(PlanOperator& op, bool ordered);
  Placement visit_join(PlanPointer& owner);
  [[nodiscard]] bool visiting_pays(const PlanOperator& op) const;
  Placement visit_write(PlanPointer& op);

  /// Each of these gives the placement afterwards.
  Placement add_motion(PlanPointer& op, const Placement& from, MotionKind kind,
                       ExpressionList keys = {});
  Placement to_leader(PlanPointer& op, const Placement& from);
  /// Brings the rows with equal keys together. With no keys, that is all rows.
  Placement to_groups(PlanPointer& op, const Placement& from, const ExpressionList& keys);

  void send_to_first_node(PlanPointer& op, const Placement& from);

  [[nodiscard]] bool has_groups_together(const Placement& placement,
                                         const ExpressionList& keys) const;
  [[nodiscard]] bool partial_phase_reduces(const Aggregate& aggregate, double rows) const;
  [[nodiscard]] bool are_measured(const ExpressionList& keys) const;
  void select_shards(Scan& scan, const Filter& filter) const;

  Placement move_side(PlanPointer& side, const Placement& from, Move move, ExpressionList keys);
  [[nodiscard]] bool sorting_pays(const PlanOperator& op) const;
  void filter_before_motion(PlanOperator& op, const JoinShape& shape);
  bool spread_skew(PlanOperator& op, const Placement& probe, const Placement& build,
                   const std::vector<size_t>& keys);

  void delete_rows(PlanPointer& rows, const Placement& from, Write write, bool is_in_place);
  void insert_rows(PlanPointer& rows, const Placement& from, Write write);

  [[nodiscard]] uint32_t nodes() const { return context_.shard_map.nodes; }

  Plan& plan_;
  Estimator& estimator_;
  const PlannerContext& context_;
  const Settings& settings_;
  std::vector<Placement> shared_placements_;
};

}  // namespace hotshard::planning
