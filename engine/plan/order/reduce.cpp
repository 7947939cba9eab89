// An aggregate beneath a join computes many groups that the join then drops. If a small, cheap part
// of the other side already lists the keys that can match, a copy of it filters the aggregate's
// input.
#include <algorithm>

#include "plan/order/early_aggregate.h"
#include "plan/order/estimator.h"
#include "plan/order/grand_totals.h"
#include "plan/passes.h"

namespace hotshard::planning {
namespace {

/// The extra operators do not pay on fewer rows.
constexpr double min_rows = 5000;
/// A key list must keep at most this share of the rows, and read at most this share as many.
constexpr double max_kept_share = 0.3;
constexpr double max_read_share = 1.5;

ExpressionId key_of(const JoinKey& key, size_t side) { return side == 0 ? key.probe : key.build; }

bool has_column(const Plan& plan, const PlanOperator& op, ExpressionId id) {
  const auto column = as_column(plan, id);
  return column && contains(output_columns(op), *column);
}

double rows_read(PlanOperator& tree) {
  double rows = 0;
  for_each_operator(tree,
                    [&](PlanOperator& op) { rows += op.inputs.empty() ? op.estimated_rows : 0; });
  return rows;
}

class Reducer {
 public:
  Reducer(Plan& plan, Estimator& estimator) : plan_(plan), estimator_(estimator) {}

  void filter_groups(PlanOperator& op) {
    const Join& join = *as<Join>(op);
    for (size_t side = 0; side < 2; ++side) {
      if (!drops_unmatched(join.kind, side)) continue;
      for (const JoinKey& key : join.keys) {
        std::vector<PlanOperator*> path;
        const auto grouped = find_aggregate(*op.inputs[side], key_of(key, side), path);
        if (key.nulls_match || !grouped) continue;
        PlanPointer& input = path.back()->inputs[0];
        if (input->estimated_rows < min_rows) continue;
        KeyList best{.share = max_kept_share};
        find_key_list(*op.inputs[1 - side], key_of(key, 1 - side),
                      estimator_.facts_of(*grouped).domain, input->estimated_rows * max_read_share,
                      best);
        if (best.tree == nullptr) continue;
        Clone keys = clone_tree(plan_, *best.tree);
        const ExpressionId listed = substitute(plan_, best.key, keys.columns);
        add_join(input, {JoinKind::semi, {}, {{*grouped, listed}}}, std::move(keys.root));
        path.push_back(input.get());
        for (PlanOperator* each : path)
          each->estimated_rows = std::max(each->estimated_rows * best.share, 1.0);
        break;
      }
    }
  }

 private:
  /// A tree whose `key` takes every value that is looked for.
  struct KeyList {
    const PlanOperator* tree = nullptr;
    ExpressionId key = 0;
    double share = 1;
  };

  /// Follows a column down to the aggregate that groups by it, and gives the key's expression.
  std::optional<ExpressionId> find_aggregate(PlanOperator& op, ExpressionId key,
                                             std::vector<PlanOperator*>& path) {
    path.push_back(&op);
    if (is<Filter, Project>(op)) return find_aggregate(*op.inputs[0], key, path);
    if (const auto* aggregate = as<Aggregate>(op)) {
      for (const Definition& group : aggregate->keys) {
        const bool is_volatile = plan_.expressions[group.expression].is_volatile;
        if (as_column(plan_, key) == group.column && !is_volatile) return group.expression;
      }
    }
    return std::nullopt;
  }

  void find_key_list(PlanOperator& op, ExpressionId key, double domain, double max_rows,
                     KeyList& best) {
    if (!has_column(plan_, op, key)) return;
    const double share = estimator_.distinct(key, op.estimated_rows) / domain;
    // A smaller tree wins unless the larger one filters much better.
    if (share < best.share * (best.tree != nullptr ? 2 : 1) && share < max_kept_share &&
        rows_read(op) <= max_rows && is_repeatable(plan_, op)) {
      best = {&op, key, share};
    }
    if (is<Filter, Project>(op)) find_key_list(*op.inputs[0], key, domain, max_rows, best);
    const Join* join = as<Join>(op);
    for (size_t side = 0; join != nullptr && side < 2; ++side) {
      find_key_list(*op.inputs[side], key, domain, max_rows, best);
      for (const JoinKey& equal : join->keys) {
        if (key_of(equal, side) != key || !drops_unmatched(join->kind, side)) continue;
        // An anti join's rows are those with no partner.
        if (join->kind == JoinKind::anti || join->kind == JoinKind::right_anti) continue;
        find_key_list(*op.inputs[1 - side], key_of(equal, 1 - side), domain, max_rows, best);
      }
    }
  }

  Plan& plan_;
  Estimator& estimator_;
};

}  // namespace

void reduce_early(Plan& plan, Estimator& estimator, const PlannerContext& context) {
  const Settings& settings = context.settings;
  if (!settings.debug_rewrites || settings.optimizer_join_order == JoinOrder::query) return;
  Reducer reducer(plan, estimator);
  for_each_tree(plan, [&](PlanPointer& root, const Slots&) {
    transform(root, [&](PlanPointer& op) {
      if (is<Join>(*op)) reducer.filter_groups(*op);
      if (is<Window>(*op)) join_grand_totals(plan, op);
      if (is<Aggregate>(*op)) aggregate_early(plan, estimator, *op, context.shard_map.nodes);
    });
  });
}

}  // namespace hotshard::planning
