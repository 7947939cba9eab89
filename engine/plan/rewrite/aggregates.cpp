// Writes DISTINCT, ordered and percentile aggregates in terms of plain ones.
#include "plan/rewrite/aggregates.h"

#include <algorithm>

#include "plan/passes.h"
#include "plan/rewrite/percentiles.h"

namespace hotshard::planning {
namespace {

void drop_needless_modifiers(AggregateCall& call) {
  if (call.kind == AggregateKind::min || call.kind == AggregateKind::max) call.distinct = false;
  const bool lists = call.kind == AggregateKind::string_agg || call.kind == AggregateKind::collect;
  if (!lists && call.kind != AggregateKind::first) call.order.clear();
  // PostgreSQL finds the distinct values by sorting them, and people rely on that order.
  if (lists && call.distinct && call.order.empty()) {
    call.order.push_back({call.arguments[0]});
  }
}

/// Whether one pass over the input, deduplicated and sorted once, serves both calls.
bool share_a_pass(const AggregateCall& a, const AggregateCall& b) {
  if (!a.order.empty() && !b.order.empty() && a.order != b.order) return false;
  if (a.distinct && b.distinct) return a.arguments == b.arguments && a.filter == b.filter;
  if (a.distinct || b.distinct) return can_combine(a.distinct ? b : a);
  return true;
}

/// Lowers an aggregate whose calls all share a pass.
void lower_pass(Plan& plan, PlanOperator& op) {
  Aggregate& aggregate = *as<Aggregate>(op);
  std::vector<AggregateCall>& calls = aggregate.calls;
  if (std::any_of(calls.begin(), calls.end(), [](const auto& call) { return call.distinct; })) {
    Aggregate lower;
    for (Definition& key : aggregate.keys) key.expression = add_key(plan, lower, key.expression);
    for (AggregateCall& call : calls) {
      if (!call.distinct) {
        split_call(plan, call, lower);
        continue;
      }
      Slots values = slots_of(call.arguments);
      for (SortKey& key : call.order) values.push_back(&key.expression);
      for (ExpressionId* value : values) {
        if (value != values[0] && is_literal(plan.expressions[*value])) continue;
        *value = add_key(plan, lower, call.filter ? only_when(plan, *call.filter, *value) : *value);
      }
      // The NULL that stands for the rows that fail the filter is not one to collect.
      call.filter = call.filter && call.kind == AggregateKind::collect
                        ? std::optional(add_key(plan, lower, *call.filter))
                        : std::nullopt;
      call.distinct = false;
    }
    wrap(op.inputs[0], std::move(lower));
  }
  std::vector<SortKey> order;
  for (AggregateCall& call : calls) {
    if (!call.order.empty()) order = std::exchange(call.order, {});
  }
  if (!order.empty()) wrap(op.inputs[0], Sort{std::move(order)});
}

std::vector<std::vector<AggregateCall>> group_into_passes(std::vector<AggregateCall> calls) {
  std::vector<std::vector<AggregateCall>> passes;
  for (AggregateCall& call : calls) {
    const auto pass = std::find_if(passes.begin(), passes.end(), [&](const auto& others) {
      return std::all_of(others.begin(), others.end(),
                         [&](const AggregateCall& other) { return share_a_pass(call, other); });
    });
    (pass == passes.end() ? passes.emplace_back() : *pass).push_back(std::move(call));
  }
  return passes;
}

/// Aggregates the input once for each pass, and joins the results on their keys.
void lower_passes(Plan& plan, PlanPointer& op) {
  Aggregate& aggregate = *as<Aggregate>(*op);
  PlanOperator& first = *op;
  auto passes = group_into_passes(aggregate.calls);
  if (passes.size() > 1) {
    Slots keys;
    for (Definition& key : aggregate.keys) keys.push_back(&key.expression);
    compute_above(plan, first.inputs[0], keys);
    prepare_to_reread(plan, first.inputs[0], "aggregate_input");
    aggregate.calls = std::move(passes[0]);
  }
  for (size_t i = 1; i < passes.size(); ++i) {
    Clone input = clone_tree(plan, *first.inputs[0]);
    Aggregate other{.keys = {}, .calls = std::move(passes[i])};
    Join join;
    for (const Definition& key : aggregate.keys) {
      const ExpressionId same = add_key(plan, other, key.expression);
      join.conditions.push_back(
          compare(plan, ExpressionKind::not_distinct, plan.read(key.column), same));
    }
    wrap(input.root, std::move(other));
    substitute(plan, expression_slots(*input.root), input.columns);
    lower_pass(plan, *input.root);
    add_join(op, std::move(join), std::move(input.root));
    check_plan_size(plan, *op);
  }
  lower_pass(plan, first);
}

}  // namespace

bool can_combine(const AggregateCall& call) {
  return call.kind <= AggregateKind::numbers && !call.distinct;
}

bool can_split(const Aggregate& aggregate) {
  return std::all_of(aggregate.calls.begin(), aggregate.calls.end(), can_combine);
}

AggregateKind combining_kind(AggregateKind kind) {
  if (is_count(kind)) return AggregateKind::sum_counts;
  return kind == AggregateKind::exact_squares ? AggregateKind::exact_sum : kind;
}

void split_call(Plan& plan, AggregateCall& call, Aggregate& lower) {
  const AggregateKind combining = combining_kind(call.kind);
  // A part of a sum may be out of range where the whole is not.
  if (call.kind == AggregateKind::sum &&
      form_of(plan.expressions[call.arguments[0]].type) == Form::bytes) {
    call.kind = AggregateKind::exact_sum;
  }
  Type type = plan.columns[call.column].type;
  if (call.kind == AggregateKind::deviations) {
    call.kind = AggregateKind::deviation_state;
    type = {TypeId::bytea};
  }
  const ExpressionId part = add_call(plan, lower, call, type);
  call = {.column = call.column, .kind = combining, .arguments = {part}, .combines = true};
}

Aggregate split_aggregate(Plan& plan, Aggregate& aggregate) {
  Aggregate lower;
  for (Definition& key : aggregate.keys) key.expression = add_key(plan, lower, key.expression);
  for (AggregateCall& call : aggregate.calls) split_call(plan, call, lower);
  return lower;
}

std::vector<Definition> restore_counts(Plan& plan, Aggregate& aggregate) {
  std::vector<Definition> counts;
  for (AggregateCall& call : aggregate.calls) {
    if (!is_count(call.kind)) continue;
    const ColumnId original = std::exchange(call.column, plan.add_column("", bigint_type));
    counts.push_back({original, coalesce(plan, plan.read(call.column), bigint(plan, 0))});
  }
  return counts;
}

bool lower_aggregates(Plan& plan, const Settings& settings) {
  bool found = false;
  const auto lower = [&](PlanPointer& op) {
    Aggregate* aggregate = as<Aggregate>(*op);
    if (aggregate == nullptr ||
        std::none_of(aggregate->calls.begin(), aggregate->calls.end(),
                     [](const auto& call) { return call.distinct || !call.order.empty(); })) {
      return;
    }
    found = true;
    std::vector<Definition> percentiles = lower_percentiles(plan, *op, settings);
    for (AggregateCall& call : aggregate->calls) drop_needless_modifiers(call);
    lower_passes(plan, op);
    add_project(op, std::move(percentiles));
  };
  for_each_tree(plan, [&](PlanPointer& root, const Slots&) { transform(root, lower); });
  return found;
}

}  // namespace hotshard::planning
