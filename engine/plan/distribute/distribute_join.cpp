// Brings the two sides of a join together, and spreads skewed keys when asked to.
#include <algorithm>
#include <array>
#include <numeric>

#include "plan/distribute/distributor.h"
#include "plan/order/sorted_join.h"

namespace hotshard::planning {
namespace {

/// A key is heavy when it alone would give its node this much more than the mean.
constexpr double tolerated_skew = 0.05;
/// So many build rows are tested as quickly as one search finds those that pass.
constexpr double min_partners_to_sort = 32;
/// Fewer rows are gathered sooner than one more stage starts.
constexpr double min_rows_to_visit = 5000;
constexpr double visit_margin = 10;

ExpressionList side_keys(const Join& join, size_t side) {
  ExpressionList keys;
  for (const JoinKey& key : join.keys) keys.push_back(side == 0 ? key.probe : key.build);
  return keys;
}

ExpressionList picked(const ExpressionList& keys, const std::vector<size_t>& indexes) {
  ExpressionList result;
  for (const size_t index : indexes) result.push_back(keys[index]);
  return result;
}

/// Whether each key of the one hash is joined with the same key of the other.
bool are_colocated(const Plan& plan, const Join& join, const Placement& probe,
                   const Placement& build) {
  if (probe.on_first_node && build.on_first_node) return true;
  if (probe.keys.empty() || probe.keys.size() != build.keys.size()) return false;
  for (size_t i = 0; i < probe.keys.size(); ++i) {
    if (std::none_of(join.keys.begin(), join.keys.end(), [&](const JoinKey& key) {
          return contains(probe.keys[i], without_widening(plan, key.probe)) &&
                 contains(build.keys[i], without_widening(plan, key.build));
        })) {
      return false;
    }
  }
  return true;
}

/// The estimated share of rows with that value.
double share_of(const ValueFacts& facts, const Value& value, TypeId type) {
  if (facts.statistics != nullptr) {
    for (const CommonValue& common : facts.statistics->most_common) {
      if (!is_null(common.value) && compare_values(common.value, value, type) == 0)
        return common.share;
    }
  }
  return 1 / facts.domain;
}

}  // namespace

Placement Distributor::move_side(PlanPointer& side, const Placement& from, Move move,
                                 ExpressionList keys) {
  switch (move) {
    case Move::redistribute:
      return add_motion(side, from, MotionKind::redistribute, std::move(keys));
    case Move::deal: return add_motion(side, from, MotionKind::redistribute);
    case Move::broadcast: return add_motion(side, from, MotionKind::broadcast);
    case Move::gather: return add_motion(side, from, MotionKind::gather);
    default: return from;
  }
}

/// NULL keys match nothing, so their rows stay. A heavy key's rows are dealt out, and its partners
/// copied to every node, which is right for any key as long as no partner comes out by itself.
/// Tells whether it moved the sides.
bool Distributor::spread_skew(PlanOperator& op, const Placement& probe, const Placement& build,
                              const std::vector<size_t>& keys) {
  const Join& join = *as<Join>(op);
  const std::array<const Placement*, 2> placements{&probe, &build};
  const double heavy_share = tolerated_skew / (nodes() - 1);
  // Of several keys, one is enough to tell rows apart. That with the most values copies the fewest.
  const auto domain = [&](size_t index) {
    return std::min(estimator_.facts_of(join.keys[index].probe).domain,
                    estimator_.facts_of(join.keys[index].build).domain);
  };
  const size_t tested = *std::ranges::max_element(keys, {}, domain);
  std::array<ExpressionList, 2> null_tests;
  std::array<ExpressionList, 2> heavy_values;
  for (size_t side = 0; side < 2; ++side) {
    for (const size_t index : keys) {
      const ExpressionId key = side_keys(join, side)[index];
      const ValueFacts facts = estimator_.facts_of(key);
      const bool may_be_padded = any_operator(*op.inputs[side], [](const PlanOperator& each) {
        const Join* lower = as<Join>(each);
        return lower != nullptr && lower->kind >= JoinKind::left && lower->kind <= JoinKind::full;
      });
      const ColumnStatistics* stored = estimator_.facts_of(without_widening(plan_, key)).statistics;
      if (!join.keys[index].nulls_match && placements[side]->locality == Locality::partitioned &&
          (may_be_padded || (stored != nullptr && stored->null_share > heavy_share))) {
        null_tests[side].push_back(null_test(plan_, key));
      }
      const bool may_spread = side == 0 ? may_copy_build(join.kind) : may_copy_probe(join.kind);
      if (index != tested || !may_spread || facts.statistics == nullptr) continue;
      const ValueFacts partner = estimator_.facts_of(side_keys(join, 1 - side)[index]);
      const Type type = plan_.expressions[key].type;
      for (const CommonValue& common : facts.statistics->most_common) {
        if (is_null(common.value) || common.share <= heavy_share) continue;
        const double rows = common.share * op.inputs[side]->estimated_rows;
        const double partners =
            share_of(partner, common.value, type.id) * op.inputs[1 - side]->estimated_rows;
        const auto is_same = [&](ExpressionId taken) {
          return compare_values(plan_.expressions[taken].value, common.value, type.id) == 0;
        };
        const bool partner_may_spread = side == 0 && may_copy_probe(join.kind);
        if ((partner_may_spread && partners > rows) ||
            std::any_of(heavy_values[0].begin(), heavy_values[0].end(), is_same)) {
          continue;
        }
        heavy_values[side].push_back(plan_.expressions.constant(common.value, type));
      }
    }
  }
  const bool has_heavy = !heavy_values[0].empty() || !heavy_values[1].empty();
  if (!has_heavy && null_tests[0].empty() && null_tests[1].empty()) return false;
  for (size_t side = 0; side < 2; ++side) {
    const ExpressionList own = picked(side_keys(join, side), keys);
    const bool is_in_place = picked(own, match_keys(plan_, *placements[side], own)) == own;
    if (is_in_place && !has_heavy && null_tests[side].empty()) continue;
    add_motion(op.inputs[side], *placements[side], MotionKind::redistribute, own);
    Motion& motion = *as<Motion>(*op.inputs[side]);
    const ExpressionId key = side_keys(join, side)[tested];
    if (!heavy_values[side].empty()) motion.spread_when = one_of(plan_, key, heavy_values[side]);
    if (!heavy_values[1 - side].empty())
      motion.copy_when = one_of(plan_, key, heavy_values[1 - side]);
    if (null_tests[side].empty()) continue;
    // NULL keys that are stored on one node are dealt out too.
    if (is_in_place && motion.spread_when) null_tests[side].push_back(*motion.spread_when);
    (is_in_place ? motion.spread_when : motion.stay_when) = disjunction(plan_, null_tests[side]);
  }
  return true;
}

/// A join's own key filter does not cross a motion, so a semi join stands in for it there.
void Distributor::filter_before_motion(PlanOperator& op, const JoinShape& shape) {
  Join semi{JoinKind::semi, {}, as<Join>(op)->keys};
  PlanPointer& build = op.inputs[1];
  const double matched = estimator_.fan_out(semi, build->estimated_rows);
  if (!settings_.debug_rewrites || !settings_.optimizer_enable_motion_broadcast ||
      settings_.optimizer_join_order == JoinOrder::query || !drops_unmatched(shape.kind, 0) ||
      shape.probe.locality != Locality::partitioned ||
      shape.build.locality != Locality::partitioned ||
      !filtering_first_pays(shape, matched, nodes())) {
    return;
  }
  share(plan_, build, "build_side", estimator_.carried_columns(*build));
  Clone keys = clone_tree(plan_, *build);
  for (JoinKey& key : semi.keys) key.build = substitute(plan_, key.build, keys.columns);
  add_motion(keys.root, {}, MotionKind::broadcast);
  add_join(op.inputs[0], std::move(semi), std::move(keys.root));
  op.inputs[0]->estimated_rows *= matched;
}

/// Whether a probe row would otherwise meet many build rows.
bool Distributor::sorting_pays(const PlanOperator& op) const {
  const Join& join = *as<Join>(op);
  const PlanOperator& build = *op.inputs[1];
  if (!settings_.debug_rewrites || has_exactly_one_row(build) || searches_of(plan_, op).empty())
    return false;
  if (join.keys.empty() || join.nearest > 0) return true;
  const ExpressionList keys = side_keys(join, 1);
  double commonest = 1;
  for (const ExpressionId key : keys) {
    const ColumnStatistics* stored = estimator_.facts_of(key).statistics;
    commonest *=
        stored == nullptr || stored->most_common.empty() ? 0 : stored->most_common[0].share;
  }
  const double share =
      std::max(1 / estimator_.groups(keys, build.estimated_rows), commonest * commonest);
  return build.estimated_rows * share >= min_partners_to_sort;
}

/// Whether the leader's rows should go to one node's copy of a replicated probe side, and the
/// result come back. The other nodes then have no build rows, and give nothing.
bool Distributor::visiting_pays(const PlanOperator& op) const {
  const double moved = op.inputs[1]->estimated_rows + op.estimated_rows;
  return settings_.debug_rewrites && drops_unmatched(as<Join>(op)->kind, 0) &&
         !is_volatile(plan_, op) &&
         op.inputs[0]->estimated_rows > min_rows_to_visit + (visit_margin * moved);
}

Placement Distributor::visit_join(PlanPointer& owner) {
  PlanOperator& op = *owner;
  Join& join = *as<Join>(op);
  join.is_sorted = sorting_pays(op);
  if (join.is_sorted) guard_searches(plan_, op);
  Placement probe = visit(op.inputs[0], false);
  Placement build = visit(op.inputs[1], false);
  if (is_on_every_node(std::max(probe.locality, build.locality)) && is_volatile(plan_, op)) {
    to_leader(op.inputs[0], probe);
    return to_leader(op.inputs[1], build);
  }
  if (probe.locality == Locality::replicated && build.locality == Locality::leader &&
      visiting_pays(op)) {
    send_to_first_node(op.inputs[1], build);
    return to_leader(owner, {});
  }
  const ExpressionList probe_keys = side_keys(join, 0);
  const ExpressionList build_keys = side_keys(join, 1);
  const std::vector<size_t> by_probe = match_keys(plan_, probe, probe_keys);
  const std::vector<size_t> by_build = match_keys(plan_, build, build_keys);
  const auto side = [&](const PlanOperator& input, const Placement& placement, bool is_aligned) {
    return JoinSide{input.estimated_rows, estimator_.row_bytes(input), placement.locality,
                    is_aligned};
  };
  const JoinShape shape{join.kind,
                        side(*op.inputs[0], probe, !by_probe.empty()),
                        side(*op.inputs[1], build, !by_build.empty()),
                        !join.keys.empty(),
                        are_colocated(plan_, join, probe, build),
                        join.is_sorted};
  const JoinMethod method = cheapest_method(shape, context_);
  if (method.probe == Move::redistribute) filter_before_motion(op, shape);
  std::vector<size_t> keys(join.keys.size());
  std::iota(keys.begin(), keys.end(), 0);
  if (method.probe == Move::stay) keys = by_probe;
  if (method.build == Move::stay) keys = by_build;
  const bool redistributes =
      method.probe == Move::redistribute || method.build == Move::redistribute;
  if (redistributes && settings_.enable_skew_join && nodes() > 1 &&
      spread_skew(op, probe, build, keys)) {
    return {};
  }
  probe = move_side(op.inputs[0], probe, method.probe, picked(probe_keys, keys));
  build = move_side(op.inputs[1], build, method.build, picked(build_keys, keys));
  if (method.locality != Locality::partitioned) return {method.locality};
  Placement placement = placement_after(plan_, join, probe, build);
  placement.locality = Locality::partitioned;
  return placement;
}

}  // namespace hotshard::planning
