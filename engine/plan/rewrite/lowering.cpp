// Writes the operators that only logical plans have in terms of the others.
#include <algorithm>
#include <map>

#include "base/error.h"
#include "plan/passes.h"
#include "plan/rewrite/grouping_sets.h"
#include "plan/sequence_calls.h"

namespace hotshard::planning {
namespace {

/// With more, a join and two aggregates take too much code, and the rows are counted.
constexpr size_t max_joined_columns = 32;

/// The same for cells that one branch of a CASE can serve. That runs once per row, so those that
/// only call the same volatile function, or draw on the same sequence, are alike.
std::pair<const Function*, ExpressionId> branch_key(const Expressions& expressions,
                                                    ExpressionId cell) {
  const Expression& node = expressions[cell];
  if (node.is_volatile && node.arguments.empty()) return {node.function, 0};
  const ExpressionId call =
      node.kind == ExpressionKind::cast && node.index == 0 ? node.arguments[0] : cell;
  if (is_sequence_call(expressions, call) && expressions[call].arguments.size() == 2)
    return {expressions[call].function, expressions[call].arguments[1]};
  return {nullptr, cell};
}

/// A cell that is not a literal is computed by a CASE on a number that travels with its row.
void lower_values(Plan& plan, PlanPointer& op) {
  Values& values = *as<Values>(*op);
  const auto is_data = [&](ExpressionId cell) { return is_literal(plan.expressions[cell]); };
  if (std::all_of(values.cells.begin(), values.cells.end(), is_data)) return;
  Values data{.columns = {}, .rows = values.rows};
  std::vector<ExpressionList> data_columns;
  std::vector<Definition> computed;
  const auto add_data = [&](ColumnId column, ExpressionList cells) {
    data.columns.push_back(column);
    data_columns.push_back(std::move(cells));
    return plan.read(column);
  };
  for (size_t c = 0; c < values.columns.size(); ++c) {
    const ColumnId column = values.columns[c];
    const Type type = plan.columns[column].type;
    ExpressionList cells;
    for (size_t row = 0; row < values.rows; ++row) {
      cells.push_back(values.cells[(row * values.columns.size()) + c]);
    }
    if (std::all_of(cells.begin(), cells.end(), is_data)) {
      add_data(column, std::move(cells));
      continue;
    }
    if (values.rows == 1) {
      computed.push_back({column, cells[0]});
      continue;
    }
    const ColumnId choice = plan.add_column("", bigint_type);
    ExpressionList choices;
    ExpressionList branches;
    std::map<std::pair<const Function*, ExpressionId>, ExpressionId> numbers;
    for (ExpressionId& cell : cells) {
      choices.push_back(bigint(plan, 0));
      if (is_data(cell)) continue;
      const auto [entry, is_new] = numbers.try_emplace(branch_key(plan.expressions, cell));
      if (is_new) {
        entry->second = bigint(plan, static_cast<int64_t>(numbers.size()));
        branches.push_back(compare(plan, ExpressionKind::equal, plan.read(choice), entry->second));
        branches.push_back(cell);
      }
      choices.back() = entry->second;
      cell = null_of(plan, type);
    }
    add_data(choice, std::move(choices));
    branches.push_back(add_data(plan.add_column("", type), std::move(cells)));
    computed.push_back({column, plan.expressions.intern({.kind = ExpressionKind::case_when,
                                                         .type = type,
                                                         .arguments = std::move(branches)})});
  }
  for (size_t row = 0; row < data.rows; ++row) {
    for (const ExpressionList& cells : data_columns) data.cells.push_back(cells[row]);
  }
  values = std::move(data);
  add_project(op, std::move(computed));
}

/// For rows whose repeats will be dropped anyway.
void drop_distinct(const Plan& plan, PlanOperator& op) {
  if (is_volatile(plan, op)) return;
  if (is<Project>(op)) return drop_distinct(plan, *op.inputs[0]);
  const Aggregate* distinct = as<Aggregate>(op);
  if (distinct == nullptr || !distinct->calls.empty() || distinct->keys.empty()) return;
  const auto merges_unlike = [&](const Definition& key) {
    return has_unlike_equals(plan.columns[key.column].type);
  };
  if (std::ranges::none_of(distinct->keys, merges_unlike))
    op.details = Project{std::vector(distinct->keys)};
}

/// INTERSECT and EXCEPT are a semi and an anti join. The first mostly drops rows, and so finds the
/// distinct ones afterwards; the second mostly keeps them.
void join_sets(Plan& plan, PlanPointer& op) {
  const SetOperation set = *as<SetOperation>(*op);
  const bool intersects = set.kind == SetKind::intersect;
  for (const PlanPointer& input : op->inputs) drop_distinct(plan, *input);
  Join join{.kind = intersects ? JoinKind::semi : JoinKind::anti, .is_except = !intersects};
  std::vector<Definition> left;
  Aggregate right;
  Aggregate distinct;
  for (size_t i = 0; i < set.columns.size(); ++i) {
    const PlanColumn column = plan.columns[set.columns[i]];
    left.push_back({plan.add_column(column.name, column.type), set.sources[0][i]});
    distinct.keys.push_back({set.columns[i], plan.read(left.back().column)});
    join.conditions.push_back(compare(plan, ExpressionKind::not_distinct,
                                      plan.read(intersects ? left.back().column : set.columns[i]),
                                      add_key(plan, right, set.sources[1][i])));
  }
  add_project(op->inputs[0], std::move(left));
  wrap(op->inputs[1], std::move(right));
  op->details = std::move(join);
  wrap(intersects ? op : op->inputs[0], std::move(distinct));
}

/// Counts how often each side has a row, which serves ALL too.
void count_sets(Plan& plan, PlanPointer& op) {
  SetOperation& set = *as<SetOperation>(*op);
  const SetKind kind = std::exchange(set.kind, SetKind::union_all);
  Aggregate aggregate;
  for (ColumnId& column : set.columns) {
    const ColumnId original = column;
    column = plan.add_column(plan.columns[original].name, plan.columns[original].type);
    aggregate.keys.push_back({original, plan.read(column)});
  }
  set.columns.push_back(plan.add_column("is_left", boolean_type));
  set.sources[0].push_back(boolean(plan, true));
  set.sources[1].push_back(boolean(plan, false));
  const ExpressionId is_left = plan.read(set.columns.back());
  const ExpressionId left = add_call(plan, aggregate, {.filter = is_left}, bigint_type);
  const ExpressionId right =
      add_call(plan, aggregate, {.filter = negation(plan, is_left)}, bigint_type);
  wrap(op, std::move(aggregate));
  const ExpressionId zero = bigint(plan, 0);
  const ExpressionId fewer =
      case_of(plan, {compare(plan, ExpressionKind::less, left, right), left, right});
  if (kind == SetKind::intersect) {
    add_filter(op, {compare(plan, ExpressionKind::greater, fewer, zero)});
  } else if (kind == SetKind::except) {
    add_filter(op, {compare(plan, ExpressionKind::equal, right, zero),
                    compare(plan, ExpressionKind::greater, left, zero)});
  } else {
    const ExpressionId copies =
        kind == SetKind::intersect_all ? fewer : plan.expressions.call("-", {left, right});
    // A condition that can fail then waits for this one.
    add_filter(op, {compare(plan, ExpressionKind::greater, copies, zero)});
    wrap(op,
         Series{plan.add_column("copy", bigint_type), bigint(plan, 1), copies, bigint(plan, 1)});
  }
}

}  // namespace

void lower_operator(Plan& plan, PlanPointer& op) {
  if (is<Values>(*op)) {
    lower_values(plan, op);
  } else if (const auto* set = as<SetOperation>(*op)) {
    if (set->kind == SetKind::union_all) return;
    ensure(op->inputs.size() == 2, "two inputs of INTERSECT or EXCEPT");
    const bool is_distinct = set->kind == SetKind::intersect || set->kind == SetKind::except;
    const size_t width = set->columns.size();
    // An aggregate with no keys gives a row even for none, so it is no DISTINCT.
    if (is_distinct && width > 0 && width <= max_joined_columns) {
      join_sets(plan, op);
    } else {
      count_sets(plan, op);
    }
  } else if (const auto* aggregate = as<Aggregate>(*op)) {
    if (!aggregate->grouping_sets.empty()) lower_grouping_sets(plan, *op);
  }
}

}  // namespace hotshard::planning
