#include "plan/rewrite/grouping_sets.h"

#include <algorithm>
#include <numeric>

#include "plan/rewrite/aggregates.h"

namespace hotshard::planning {
namespace {

// A level has stages and code of its own, so they pay only for several sets of many rows.
constexpr size_t min_leveled_sets = 4;
constexpr size_t max_leveled_sets = 16;
constexpr int64_t min_leveled_rows = 100'000;

Type set_type(const Plan& plan, const Aggregate& aggregate) {
  const Type type = plan.columns[aggregate.set_column].type;
  return is_integer(type.id) ? type : Type{TypeId::int4};
}

/// An empty grouping set has a row even without input, so the input gets one more row, which no
/// call counts. Gives the condition that holds for the other rows.
ExpressionId add_placeholder_row(Plan& plan, PlanOperator& op) {
  SetOperation both{.columns = {}, .sources = {{}, {}}};
  ColumnMap renamed;
  for (const ColumnId column : output_columns(*op.inputs[0])) {
    const Definition copy = define(plan, plan.read(column));
    both.columns.push_back(copy.column);
    both.sources[0].push_back(copy.expression);
    both.sources[1].push_back(null_of(plan, plan.columns[column].type));
    renamed[column] = plan.read(copy.column);
  }
  both.columns.push_back(plan.add_column("is_input", boolean_type));
  both.sources[0].push_back(boolean(plan, true));
  both.sources[1].push_back(boolean(plan, false));
  const ExpressionId is_input = plan.read(both.columns.back());
  wrap(op.inputs[0], std::move(both));
  op.inputs[0]->inputs.push_back(make_unit());
  substitute(plan, expression_slots(op), renamed);
  for (AggregateCall& call : as<Aggregate>(op)->calls) {
    call.filter = call.filter ? conjunction(plan, {is_input, *call.filter}) : is_input;
  }
  return is_input;
}

/// Each row is repeated once per set, with NULL for the keys that the set leaves out.
void repeat_for_sets(Plan& plan, PlanOperator& op) {
  Aggregate& aggregate = *as<Aggregate>(op);
  const auto sets = std::exchange(aggregate.grouping_sets, {});
  if (can_split(aggregate) && !aggregate.keys.empty()) {
    wrap(op.inputs[0], split_aggregate(plan, aggregate));
  } else {
    Slots keys;
    for (Definition& key : aggregate.keys) keys.push_back(&key.expression);
    compute_above(plan, op.inputs[0], keys);
  }
  const Type type = set_type(plan, aggregate);
  Values numbers{.columns = {plan.add_column("grouping_set", type)}, .rows = sets.size()};
  const ExpressionId number = plan.read(numbers.columns[0]);
  ExpressionList empty_sets;
  for (size_t i = 0; i < sets.size(); ++i) {
    numbers.cells.push_back(plan.expressions.constant(static_cast<int64_t>(i), type));
    if (sets[i].empty()) empty_sets.push_back(numbers.cells.back());
  }
  Join repeat;
  if (!empty_sets.empty()) {
    const ExpressionId is_input = add_placeholder_row(plan, op);
    repeat.conditions.push_back(disjunction(plan, {is_input, one_of(plan, number, empty_sets)}));
  }
  for (size_t k = 0; k < aggregate.keys.size(); ++k) {
    ExpressionList with_key;
    for (size_t i = 0; i < sets.size(); ++i) {
      if (contains(sets[i], k)) with_key.push_back(numbers.cells[i]);
    }
    ExpressionId& key = aggregate.keys[k].expression;
    if (with_key.size() < sets.size()) key = only_when(plan, one_of(plan, number, with_key), key);
  }
  aggregate.keys.push_back({aggregate.set_column, number});
  add_join(op.inputs[0], std::move(repeat), make_operator(std::move(numbers)));
}

/// The groups of one set, as a shared plan.
struct Level {
  std::vector<uint32_t> set;
  PlanPointer scan;
  ExpressionList keys{};  ///< NULL for those that the set leaves out
  ExpressionList results{};
  std::vector<AggregateCall> combining{};  ///< the calls of a coarser level that reads this one
};

/// `keys` and `calls` read `input`.
Level make_level(Plan& plan, PlanPointer input, std::vector<uint32_t> set,
                 const ExpressionList& keys, std::vector<AggregateCall> calls) {
  Level level{std::move(set), std::move(input)};
  Aggregate aggregate;
  for (uint32_t k = 0; k < keys.size(); ++k) {
    level.keys.push_back(contains(level.set, k) ? add_key(plan, aggregate, keys[k])
                                                : null_of(plan, plan.expressions[keys[k]].type));
  }
  for (AggregateCall& call : calls) {
    level.results.push_back(add_call(plan, aggregate, call, plan.columns[call.column].type));
    split_call(plan, call, aggregate);
  }
  level.combining = std::move(calls);
  wrap(level.scan, std::move(aggregate));
  share(plan, level.scan, "grouping_set", output_columns(*level.scan));
  return level;
}

/// Each set is aggregated from the groups of a finer one, and a union reads them all.
void level_by_level(Plan& plan, PlanOperator& op) {
  const Aggregate whole = std::move(*as<Aggregate>(op));
  const auto& sets = whole.grouping_sets;
  std::vector<uint32_t> all(whole.keys.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Level> levels;
  levels.push_back(
      make_level(plan, std::move(op.inputs[0]), all, key_expressions(whole), whole.calls));
  op.inputs.clear();
  SetOperation united;
  for (const Definition& key : whole.keys) united.columns.push_back(key.column);
  for (const AggregateCall& call : whole.calls) united.columns.push_back(call.column);
  united.columns.push_back(whole.set_column);
  for (size_t size = all.size() + 1; size-- > 0;) {
    for (size_t i = 0; i < sets.size(); ++i) {
      std::vector<uint32_t> set = all;
      std::erase_if(set, [&](uint32_t k) { return !contains(sets[i], k); });
      if (set.size() != size) continue;
      size_t finer = levels.size() - 1;
      while (!std::ranges::includes(levels[finer].set, set)) --finer;
      if (levels[finer].set != set) {
        Clone input = clone_tree(plan, *levels[finer].scan);
        ExpressionList keys = levels[finer].keys;
        std::vector<AggregateCall> calls = levels[finer].combining;
        Slots slots = slots_of(keys);
        for (AggregateCall& call : calls) slots.push_back(call.arguments.data());
        substitute(plan, slots, input.columns);
        finer = levels.size();
        levels.push_back(make_level(plan, std::move(input.root), set, keys, std::move(calls)));
      }
      Clone branch = clone_tree(plan, *levels[finer].scan);
      ExpressionList& sources = united.sources.emplace_back(levels[finer].keys);
      sources.append_range(levels[finer].results);
      substitute(plan, slots_of(sources), branch.columns);
      sources.push_back(plan.expressions.constant(static_cast<int64_t>(i), set_type(plan, whole)));
      op.inputs.push_back(std::move(branch.root));
    }
  }
  op.details = std::move(united);
}

bool suits_levels(const Plan& plan, const PlanOperator& op) {
  const Aggregate& aggregate = *as<Aggregate>(op);
  const size_t sets = aggregate.grouping_sets.size();
  return sets >= min_leveled_sets && sets <= max_leveled_sets && can_split(aggregate) &&
         free_columns(plan, op).empty() && any_operator(op, [](const PlanOperator& each) {
           const Scan* scan = as<Scan>(each);
           return scan != nullptr && scan->table->row_count() >= min_leveled_rows;
         });
}

}  // namespace

void lower_grouping_sets(Plan& plan, PlanOperator& op) {
  if (suits_levels(plan, op)) return level_by_level(plan, op);
  repeat_for_sets(plan, op);
}

}  // namespace hotshard::planning
