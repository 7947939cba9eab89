#include "plan/rewrite/percentiles.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "catalog/analyze.h"

namespace hotshard::planning {
namespace {

constexpr Type double_type{TypeId::float8};

/// A value's place among the values of its group that are not NULL.
struct Ranking {
  ExpressionId value;
  ExpressionId number;  ///< from 1
  ExpressionId count;
};

WindowCall count_in_partition(ColumnId column, ExpressionId value) {
  return {.column = column,
          .kind = WindowKind::aggregate,
          .aggregate = {.column = column, .kind = AggregateKind::count, .arguments = {value}},
          .end = {.kind = BoundKind::unbounded_following}};
}

Ranking rank_values(Plan& plan, PlanOperator& op, const AggregateCall& call) {
  SortKey key = call.order[0];
  if (call.filter) key.expression = only_when(plan, *call.filter, key.expression);
  key.nulls_first = false;
  Slots inputs{&key.expression};
  for (Definition& group : as<Aggregate>(op)->keys) inputs.push_back(&group.expression);
  compute_above(plan, op.inputs[0], inputs);
  const ColumnId number = plan.add_column("", bigint_type);
  const ColumnId count = plan.add_column("", bigint_type);
  const WindowCall counting = count_in_partition(count, key.expression);
  wrap(op.inputs[0],
       Window{key_expressions(*as<Aggregate>(op)), {key}, {{.column = number}, counting}});
  return {key.expression, plan.expressions.cast(plan.read(number), double_type),
          plan.expressions.cast(plan.read(count), double_type)};
}

/// Adds the calls that pick the one or two values, and gives the percentile in terms of them.
ExpressionId percentile_of(Plan& plan, Aggregate& aggregate, const AggregateCall& call,
                           const Ranking& ranking) {
  Expressions& e = plan.expressions;
  const ExpressionId fraction = e.call("$percentile_fraction", {call.arguments[0]});
  const auto least = [&](ExpressionId value, std::optional<ExpressionId> filter) {
    return add_call(plan, aggregate,
                    {.kind = AggregateKind::min, .arguments = {value}, .filter = filter},
                    e[value].type);
  };
  const ExpressionId one = e.constant(1.0, double_type);
  const auto value_at = [&](ExpressionId number) {
    return least(ranking.value, compare(plan, ExpressionKind::equal, ranking.number, number));
  };
  if (call.kind == AggregateKind::percentile_disc) {
    const ExpressionId number = e.call("ceil", {e.call("*", {fraction, ranking.count})});
    return value_at(case_of(plan, {compare(plan, ExpressionKind::less, number, one), one, number}));
  }
  const ExpressionId place = e.call("*", {fraction, e.call("-", {ranking.count, one})});
  const ExpressionId below = e.call("floor", {place});
  const ExpressionId low = value_at(e.call("+", {below, one}));
  const ExpressionId high = value_at(e.call("+", {e.call("ceil", {place}), one}));
  const ExpressionId weight = least(e.call("-", {place, below}), std::nullopt);
  const ExpressionId between = e.call("+", {low, e.call("*", {e.call("-", {high, low}), weight})});
  const ExpressionId is_exact =
      compare(plan, ExpressionKind::equal, weight, e.constant(0.0, double_type));
  return case_of(plan, {is_exact, low, between});
}

/// The first value, once the most frequent are sorted to the front. NULL is counted 0 times.
void lower_mode(Plan& plan, PlanOperator& op, AggregateCall& call) {
  SortKey key = call.order[0];
  if (call.filter) key.expression = only_when(plan, *call.filter, key.expression);
  Slots inputs{&key.expression};
  for (Definition& group : as<Aggregate>(op)->keys) inputs.push_back(&group.expression);
  compute_above(plan, op.inputs[0], inputs);
  const ColumnId count = plan.add_column("", bigint_type);
  Window alike{
      key_expressions(*as<Aggregate>(op)), {}, {count_in_partition(count, key.expression)}};
  alike.partition.push_back(key.expression);
  wrap(op.inputs[0], std::move(alike));
  call = {.column = call.column,
          .kind = AggregateKind::first,
          .arguments = {key.expression},
          .order = {{.expression = plan.read(count), .descending = true}, key}};
}

/// A number of rows that the operator is sure not to pass, or infinity.
double row_bound(const PlanOperator& op) {
  if (const auto* scan = as<Scan>(op)) return static_cast<double>(scan->table->row_count());
  if (const auto* values = as<Values>(op)) return static_cast<double>(values->rows);
  const Join* join = as<Join>(op);
  if (is<Series, SharedScan>(op) || (join != nullptr && join->kind <= JoinKind::full))
    return HUGE_VAL;
  double rows = 1;
  for (size_t i = 0; i < (join != nullptr ? 1 : op.inputs.size()); ++i)
    rows += row_bound(*op.inputs[i]);
  return rows;
}

/// Whether current statistics show that no value of the stored column has many of the rows.
bool is_spread(const Plan& plan, const PlanOperator& input, ExpressionId key) {
  constexpr double most_share = 0.05;
  const PlanOperator& source = is<Filter>(input) ? *input.inputs[0] : input;
  const Scan* scan = as<Scan>(source);
  if (scan == nullptr || needs_analyze(*scan->table)) return false;
  const auto column = std::ranges::find(scan->columns, as_column(plan, key), &ScanColumn::column);
  if (column == scan->columns.end() || column->source < 0) return false;
  const uint32_t stored = scan->table->columns[column->source].storage_id;
  const auto& columns = scan->table->statistics->columns;
  return stored < columns.size() && columns[stored].top_share() <= most_share;
}

/// A group's lists of values cannot spill in parts, so they are kept only where they are sure to
/// fit.
bool lists_fit(const Plan& plan, const PlanOperator& op, const Settings& settings) {
  // A list doubles as it grows, and leaves its old bytes behind.
  constexpr double bytes_per_value = 4 * sizeof(double);
  constexpr double spread_groups = 4;
  constexpr uint64_t node_memory_shares = 4;
  const Aggregate& aggregate = *as<Aggregate>(op);
  ExpressionList lists;
  for (const AggregateCall& call : aggregate.calls) {
    if (call.kind < AggregateKind::percentile_cont) continue;
    if (call.filter || !contains(lists, call.order[0].expression))
      lists.push_back(call.order[0].expression);
  }
  double rows = row_bound(*op.inputs[0]);
  if (std::ranges::any_of(aggregate.keys, [&](const Definition& key) {
        return is_spread(plan, *op.inputs[0], key.expression);
      })) {
    rows /= spread_groups;
  }
  const uint64_t memory =
      std::min(settings.work_mem_bytes, settings.node_memory_limit_bytes / node_memory_shares);
  return settings.debug_rewrites && settings.resource_group == Settings().resource_group &&
         rows * bytes_per_value * static_cast<double>(lists.size()) <= static_cast<double>(memory);
}

/// Picks the percentile from a list of the group's values, with no sort.
std::optional<ExpressionId> from_list(Plan& plan, Aggregate& aggregate, const AggregateCall& call) {
  Expressions& e = plan.expressions;
  const SortKey& key = call.order[0];
  const Type type = e[key.expression].type;
  // So many digits come back from a double as they were.
  const bool is_double =
      is_float(type.id) ||
      (type.id == TypeId::numeric && form_of(type) == Form::i64 && type.length <= DBL_DIG);
  const bool is_time = type.id == TypeId::date || is_timestamp(type.id);
  if (!e[call.arguments[0]].is_constant || !(is_integer(type.id) || is_double || is_time))
    return std::nullopt;
  const ExpressionId value =
      is_time ? key.expression : e.cast(key.expression, is_double ? double_type : bigint_type);
  const ExpressionId list =
      add_call(plan, aggregate,
               {.kind = AggregateKind::numbers, .arguments = {value}, .filter = call.filter},
               {TypeId::bytea});
  const std::string_view name = call.kind == AggregateKind::percentile_cont ? "$percentile_cont"
                                : is_double                                 ? "$percentile_disc"
                                : type.id == TypeId::date                   ? "$date_percentile"
                                : type.id == TypeId::timestamp   ? "$timestamp_percentile"
                                : type.id == TypeId::timestamptz ? "$instant_percentile"
                                                                 : "$whole_percentile";
  const ExpressionId fraction = e.call("$percentile_fraction", {call.arguments[0]});
  const ExpressionId picked = e.call(name, {list, fraction, boolean(plan, key.descending)});
  return e.cast(call.kind == AggregateKind::percentile_disc ? e.cast(picked, type) : picked,
                plan.columns[call.column].type);
}

}  // namespace

std::vector<Definition> lower_percentiles(Plan& plan, PlanOperator& op, const Settings& settings) {
  const bool may_list = lists_fit(plan, op, settings);
  Aggregate& aggregate = *as<Aggregate>(op);
  std::vector<Definition> results;
  std::vector<std::pair<AggregateCall, Ranking>> ranked;
  for (AggregateCall& call : std::exchange(aggregate.calls, {})) {
    if (call.kind >= AggregateKind::percentile_cont) check_plan_size(plan, op);
    if (call.kind == AggregateKind::mode) lower_mode(plan, op, call);
    if (call.kind < AggregateKind::percentile_cont) {
      aggregate.calls.push_back(std::move(call));
      continue;
    }
    if (const auto picked = may_list ? from_list(plan, aggregate, call) : std::nullopt) {
      results.push_back({call.column, *picked});
      continue;
    }
    const auto known = std::find_if(ranked.begin(), ranked.end(), [&](const auto& entry) {
      return entry.first.order == call.order && entry.first.filter == call.filter;
    });
    const Ranking ranking = known != ranked.end() ? known->second : rank_values(plan, op, call);
    ranked.emplace_back(call, ranking);
    results.push_back({call.column, percentile_of(plan, aggregate, call, ranking)});
  }
  return results;
}

}  // namespace hotshard::planning
