#include <algorithm>

#include "base/hash.h"
#include "plan/distribute/allowed_values.h"
#include "plan/distribute/distributor.h"
#include "plan/distribute/partition_pruning.h"
#include "plan/passes.h"
#include "plan/rewrite/aggregates.h"
#include "plan/rewrite/ranks.h"
#include "plan/sequence_calls.h"

namespace hotshard::planning {
namespace {

/// A shorter series is made faster by one worker than a stage is started.
constexpr double min_rows_to_split = 10'000;
/// The leader combines this many groups sooner than a redistribute would start.
constexpr double max_groups_on_leader = 256;
/// A partial aggregate must be able to drop this share of its rows.
constexpr double min_partial_reduction = 0.3;
/// Among this many possible groups for each row, rows seldom meet.
constexpr double sparse_combinations_per_row = 100;
constexpr size_t max_selected_hashes = 4096;
/// For fewer, a table of a window's partitions costs more than it saves the sort.
constexpr double min_rows_to_hash_partitions = 5000;
/// A sieve must be expected to drop most rows.
constexpr double max_sieved_share = 0.25;

Slots key_slots(std::vector<SortKey>& keys) {
  Slots slots;
  for (SortKey& key : keys) slots.push_back(&key.expression);
  return slots;
}

constexpr double tolerated_group_skew = 0.1;

}  // namespace

void Distributor::run() {
  for (size_t i = 0, count = plan_.shared.size(); i < count; ++i) {
    // Held apart, because adding a shared plan moves the others.
    PlanPointer root = std::move(plan_.shared[i].root);
    Placement placement = visit(root, false);
    SharedPlan& shared = plan_.shared[i];
    shared.root = std::move(root);
    if (placement.locality == Locality::anywhere) placement.locality = Locality::leader;
    shared.site = placement.locality == Locality::leader ? Site::leader : Site::all_nodes;
    shared_placements_.push_back(std::move(placement));
  }
  // The nodes compute the outputs, unless a limit leaves few of them to compute.
  Slots outputs;
  for (Output& output : plan_.outputs) outputs.push_back(&output.expression);
  if (auto* sort = as<Sort>(*plan_.root)) {
    for (ExpressionId* key : key_slots(sort->keys)) outputs.push_back(key);
    compute_above(plan_, plan_.root->inputs[0], outputs);
  } else {
    compute_above(plan_, plan_.root, outputs);
  }
  const Placement placement = visit(plan_.root, true);
  to_leader(plan_.root, placement);
}

Placement Distributor::add_motion(PlanPointer& op, const Placement& from, MotionKind kind,
                                  ExpressionList keys) {
  Site site = Site::leader;
  if (from.locality == Locality::partitioned) site = Site::all_nodes;
  if (from.locality == Locality::replicated) site = Site::first_node;
  Placement result = hashed_on(plan_, keys);
  wrap(op, Motion{kind, site, std::move(keys)});
  if (kind == MotionKind::redistribute) return result;
  if (kind == MotionKind::gather) return {Locality::leader};
  op->estimated_rows *= nodes();
  return {Locality::replicated};
}

Placement Distributor::to_leader(PlanPointer& op, const Placement& from) {
  const bool is_there = from.locality == Locality::leader || from.locality == Locality::anywhere;
  return is_there ? Placement{Locality::leader} : add_motion(op, from, MotionKind::gather);
}

void Distributor::send_to_first_node(PlanPointer& op, const Placement& from) {
  add_motion(op, from, MotionKind::redistribute);
  as<Motion>(*op)->to_first_node = true;
}

bool Distributor::has_groups_together(const Placement& placement,
                                      const ExpressionList& keys) const {
  return placement.locality != Locality::partitioned || nodes() == 1 ||
         (placement.on_first_node && !keys.empty()) || !match_keys(plan_, placement, keys).empty();
}

Placement Distributor::to_groups(PlanPointer& op, const Placement& from,
                                 const ExpressionList& keys) {
  if (has_groups_together(from, keys)) return from;
  return add_motion(op, from, keys.empty() ? MotionKind::gather : MotionKind::redistribute, keys);
}

Placement Distributor::visit(PlanPointer& op, bool ordered) {
  context_.check_deadline();
  if (const auto* scan = as<SharedScan>(*op)) {
    return renamed(plan_, shared_placements_[scan->index], plan_.shared[scan->index].outputs,
                   scan->columns);
  }
  if (op->inputs.empty()) return placement_after(plan_, *op, {});
  if (uses_sequence(plan_, *op) && !is<Window, Sort, Write>(*op)) {
    for (PlanPointer& input : op->inputs) to_leader(input, visit(input, true));
    return {Locality::leader};
  }
  if (is<Aggregate>(*op)) return visit_aggregate(*op);
  if (is<Window>(*op)) return visit_window(*op, {});
  if (is<Sort>(*op)) return visit_sort(*op);
  if (is<Limit>(*op)) return visit_limit(*op);
  if (is<SetOperation>(*op)) return visit_union(*op, ordered);
  if (is<Join>(*op)) return visit_join(op);
  if (is<Write>(*op)) return visit_write(op);
  return visit_row_by_row(*op, ordered);
}

Placement Distributor::visit_row_by_row(PlanOperator& op, bool ordered) {
  PlanPointer& input = op.inputs[0];
  Placement placement = is<Filter>(op) && is<Window>(*input)
                            ? visit_window(*input, wanted_ranks(plan_, op))
                            : visit(input, ordered);
  if (is_on_every_node(placement.locality) && is_volatile(plan_, op)) {
    return to_leader(input, placement);
  }
  if (is<Filter>(op) && is<Scan>(*input) && settings_.debug_rewrites) {
    select_shards(*as<Scan>(*input), *as<Filter>(op));
    select_partitions(plan_, *as<Scan>(*input), *as<Filter>(op));
  }
  auto* series = as<Series>(op);
  if (series != nullptr && !ordered && is_on_every_node(placement.locality) &&
      op.estimated_rows >= min_rows_to_split * input->estimated_rows) {
    series->split = true;
    return {};
  }
  return placement_after(plan_, op, std::move(placement));
}

void Distributor::select_shards(Scan& scan, const Filter& filter) const {
  const Placement placement = placement_after(plan_, PlanOperator{scan}, {});
  if (placement.keys.empty()) return;
  std::vector<ExpressionList> key_values;
  size_t combinations = 1;
  for (const ExpressionList& names : placement.keys) {
    std::optional<ExpressionList> allowed = allowed_values(plan_, filter, names[0]);
    if (!allowed || (combinations *= allowed->size()) > max_selected_hashes) return;
    key_values.push_back(std::move(*allowed));
  }
  scan.key_values = std::move(key_values);
  scan.shards = shards_of_keys(plan_, scan, context_.shard_map);
}

bool Distributor::are_measured(const ExpressionList& keys) const {
  return std::all_of(keys.begin(), keys.end(),
                     [&](ExpressionId key) { return estimator_.facts_of(key).is_measured; });
}

/// The keys of a GROUP BY often follow from each other, so only one that is nearly unique by itself
/// is evidence against. A DISTINCT is written because its columns do not.
bool Distributor::partial_phase_reduces(const Aggregate& aggregate, double rows) const {
  const ExpressionList keys = key_expressions(aggregate);
  // However many groups there are, a heavy one would send all its rows to one node.
  double heaviest_share = 1;
  for (const ExpressionId key : keys) {
    const ColumnStatistics* stored = estimator_.facts_of(key).statistics;
    heaviest_share *= stored != nullptr ? stored->top_share() : 0;
  }
  if (heaviest_share * (nodes() - 1) > tolerated_group_skew) return true;
  if (aggregate.calls.empty() && are_measured(keys) &&
      estimator_.combinations(keys, rows) > rows * sparse_combinations_per_row) {
    return false;
  }
  return std::none_of(keys.begin(), keys.end(), [&](ExpressionId key) {
    if (!estimator_.facts_of(key).is_measured) return false;
    const double on_one_node = estimator_.distinct(key, rows / nodes());
    return on_one_node * nodes() > rows * (1 - min_partial_reduction) &&
           rows > max_groups_on_leader;
  });
}

Placement Distributor::visit_aggregate(PlanOperator& op) {
  Aggregate& aggregate = *as<Aggregate>(op);
  // An ordered aggregate sorts each node's groups after they have been brought together.
  PlanPointer& input = is<Sort>(*op.inputs[0]) ? op.inputs[0]->inputs[0] : op.inputs[0];
  const bool is_sorted = &input != op.inputs.data();
  Placement placement = visit(input, !is_sorted && input_order_matters(op, false));
  // Copies of a partial aggregate could part their groups differently.
  if (is_on_every_node(placement.locality)) aggregate.partial = false;
  if (is_on_every_node(placement.locality) && !is_repeatable(plan_, op)) {
    return to_leader(input, placement);
  }
  const ExpressionList keys = key_expressions(aggregate);
  const auto is_local_row = [&](ExpressionId key) {
    const Scan* scan = scan_in_place(plan_, *input, key);
    return scan != nullptr && scan->table->distribution != DistributionKind::replicated &&
           is_never_null(plan_, *input, key);
  };
  if (aggregate.partial || has_groups_together(placement, keys) ||
      std::ranges::any_of(keys, is_local_row))
    return placement_after(plan_, op, std::move(placement));
  if (settings_.debug_rewrites && !is_sorted && can_split(aggregate) &&
      partial_phase_reduces(aggregate, input->estimated_rows)) {
    const double rows = std::min(input->estimated_rows, op.estimated_rows * nodes());
    Aggregate lower = split_aggregate(plan_, aggregate);
    lower.partial = true;
    wrap(input, std::move(lower));
    input->estimated_rows = rows;
    // Lists of values are as long as the input, however few the groups.
    const bool has_lists =
        std::ranges::contains(aggregate.calls, AggregateKind::numbers, &AggregateCall::kind);
    if (are_measured(keys) && op.estimated_rows <= max_groups_on_leader && !has_lists)
      return to_leader(input, {});
  } else {
    Slots slots;
    for (Definition& key : aggregate.keys) slots.push_back(&key.expression);
    compute_above(plan_, input, slots);
  }
  return placement_after(plan_, op, to_groups(input, {}, key_expressions(aggregate)));
}

Placement Distributor::visit_window(PlanOperator& op, std::optional<uint32_t> ranks) {
  Window& window = *as<Window>(op);
  PlanPointer& input = op.inputs[0];
  if (window.wanted_ranks) return visit(input, false);
  Slots keys = key_slots(window.order);
  for (ExpressionId& key : window.partition) keys.push_back(&key);
  for (ExpressionId* slot : expression_slots(op)) {
    if (uses_sequence(plan_.expressions, *slot) && !std::ranges::contains(keys, slot))
      keys.push_back(slot);
  }
  compute_above(plan_, input, keys);
  Placement placement = visit(input, input_order_matters(op, false));
  const double rows = input->estimated_rows;
  const double groups = estimator_.groups(window.partition, rows);
  const double kept = groups * ranks.value_or(0) * nodes();
  if (ranks && settings_.debug_rewrites && rows >= min_rows_to_hash_partitions &&
      kept < rows * max_sieved_share) {
    wrap(input, Window{window.partition, window.order, {}, ranks});
    input->estimated_rows = kept;
  }
  // Copies could order their ties differently, and a window over all rows is read in its order.
  placement = is_on_every_node(placement.locality) || window.partition.empty()
                  ? to_leader(input, placement)
                  : to_groups(input, placement, window.partition);
  Sort sort;
  for (const ExpressionId key : window.partition) sort.keys.push_back({key});
  sort.keys.insert(sort.keys.end(), window.order.begin(), window.order.end());
  if (settings_.debug_rewrites && rows >= min_rows_to_hash_partitions) {
    sort.grouping_keys = window.partition.size();
    sort.estimated_groups = groups;
  }
  if (!sort.keys.empty()) wrap(input, std::move(sort));
  return placement;
}

Placement Distributor::visit_sort(PlanOperator& op) {
  Sort& sort = *as<Sort>(op);
  PlanPointer& input = op.inputs[0];
  compute_above(plan_, input, key_slots(sort.keys));
  const Placement placement = visit(input, false);
  const bool is_on_nodes =
      placement.locality == Locality::partitioned || placement.locality == Locality::replicated;
  if (sort.limit && is_on_nodes) {
    wrap(input, sort);
    input->estimated_rows =
        std::min(input->estimated_rows, static_cast<double>(*sort.limit) * nodes());
  }
  if (sort.limit) op.estimated_rows = std::min(op.estimated_rows, static_cast<double>(*sort.limit));
  return to_leader(input, placement);
}

Placement Distributor::visit_limit(PlanOperator& op) {
  const Limit& limit = *as<Limit>(op);
  PlanPointer& input = op.inputs[0];
  std::optional<int64_t> wanted;
  if (limit.count && settings_.debug_rewrites) {
    const int64_t skipped = limit.offset ? *as_integer(plan_, *limit.offset) : 0;
    wanted = std::min(*as_integer(plan_, *limit.count), INT64_MAX - skipped) + skipped;
  }
  PlanOperator* source = input.get();
  while (is<Project>(*source)) source = source->inputs[0].get();
  if (auto* sort = as<Sort>(*source); sort != nullptr && wanted) sort->limit = *wanted;
  const Placement placement = visit(input, true);
  if (wanted &&
      (placement.locality == Locality::partitioned || placement.locality == Locality::replicated)) {
    wrap(input, Limit{bigint(plan_, *wanted), {}});
    input->estimated_rows = std::min(input->estimated_rows, static_cast<double>(*wanted) * nodes());
  }
  return to_leader(input, placement);
}

Placement Distributor::visit_union(PlanOperator& op, bool ordered) {
  const SetOperation& set = *as<SetOperation>(op);
  std::vector<Placement> placements;
  Locality locality = Locality::anywhere;
  for (PlanPointer& input : op.inputs) {
    placements.push_back(visit(input, ordered));
    locality = std::max(locality, placements.back().locality);
  }
  Placement result{locality};
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    Placement& placement = placements[i];
    if (locality == Locality::leader) to_leader(op.inputs[i], placement);
    if (locality != Locality::partitioned) continue;
    if (placement.locality != locality) {
      placement = add_motion(op.inputs[i], placement, MotionKind::redistribute);
    }
    const Placement own = renamed(plan_, placement, set.sources[i], set.columns);
    if (i == 0) result = own;
    if (own.keys != result.keys) result.keys.clear();
    result.on_first_node = result.on_first_node && own.on_first_node;
  }
  return result;
}

void distribute(Plan& plan, Estimator& estimator, const PlannerContext& context) {
  Distributor(plan, estimator, context).run();
  sort_shared_plans(plan);
}

}  // namespace hotshard::planning
