#include "plan/order/early_aggregate.h"

#include <algorithm>
#include <ranges>

#include "plan/distribute/placement.h"
#include "plan/rewrite/aggregates.h"

namespace hotshard::planning {
namespace {

// In nanoseconds, as the costs of joins are.
constexpr double group_cost = 3;
constexpr double narrow_key_cost = 1;
constexpr double boxed_key_cost = 15;
constexpr double call_cost = 1;
constexpr double choice_cost = 8;
constexpr double new_group_cost = 10;
constexpr double join_cost = 7;
/// Its code, and the operators' start.
constexpr double start_cost = 40'000;
/// Of the groups that several keys would have if they were independent.
constexpr double hoped_share = 0.65;
/// Calls are looked into this deep, and no deeper than a person would write them.
constexpr double max_choice_nodes = 64;

/// A join between the aggregate and a candidate, and the input that leads to the candidate.
struct Step {
  PlanOperator* join;
  size_t side;

  [[nodiscard]] PlanPointer& input() const { return join->inputs[side]; }
  [[nodiscard]] const PlanOperator& other() const { return *join->inputs[1 - side]; }
};

struct Candidate {
  std::vector<Step> path;
  ExpressionList keys{};
  double share = 1;  ///< of its rows that are left
  double gain = start_cost;
};

class EarlyAggregator {
 public:
  EarlyAggregator(Plan& plan, Estimator& estimator, PlanOperator& op, double nodes)
      : plan_(plan), estimator_(estimator), op_(op), upper_(*as<Aggregate>(op)), nodes_(nodes) {}

  void run() {
    search(*op_.inputs[0], false);
    if (!best_.path.empty()) apply();
  }

 private:
  /// `is_padded` tells whether a join so far gives rows in which this operator's columns are NULL.
  void search(PlanOperator& op, bool is_padded) {
    const Join* join = as<Join>(op);
    if (join == nullptr || join->kind == JoinKind::full || join->nearest > 0 ||
        is_volatile(plan_, op))
      return;
    for (size_t side = 0; side < 2; ++side) {
      if (join->kind > JoinKind::full && (side == 0) != (join->kind <= JoinKind::mark)) continue;
      const bool pads = is_padded || join->kind == (side == 0 ? JoinKind::right : JoinKind::left);
      path_.push_back({&op, side});
      own_ = ColumnSet(output_columns(*op.inputs[side]));
      if (std::ranges::all_of(upper_.calls,
                              [&](const auto& call) { return can_lower(call, pads); })) {
        consider(pads);
        search(*op.inputs[side], pads);
      }
      path_.pop_back();
    }
  }

  [[nodiscard]] bool is_own(ExpressionId id) const {
    return own_.contains_all(columns_of(plan_, id)) && !fails_on_markers(plan_, {id});
  }

  /// A CASE whose conditions the early aggregate cannot see. Each of its results is aggregated by
  /// itself, and the choice is made among those.
  [[nodiscard]] bool is_choice(ExpressionId id) const {
    const Expression& node = plan_.expressions[id];
    if (node.kind != ExpressionKind::case_when || node.tree_size > max_choice_nodes || is_own(id)) {
      return false;
    }
    for (size_t i = 0; i < node.arguments.size(); ++i) {
      const ExpressionId part = node.arguments[i];
      if (is_result(node, i) ? !is_own(part) : own_.contains_any(columns_of(plan_, part)))
        return false;
    }
    return true;
  }

  static bool is_result(const Expression& choice, size_t argument) {
    return argument % 2 == 1 || argument + 1 == choice.arguments.size();
  }

  [[nodiscard]] bool can_lower(const AggregateCall& call, bool is_padded) const {
    if (call.kind > AggregateKind::max) return false;
    // A padded row stands for no group, so the call must ignore it.
    if (is_padded && (call.arguments.empty() || !null_with(plan_, call.arguments, own_)[0])) {
      return false;
    }
    const bool filters_late = call.filter && !is_own(*call.filter);
    if (filters_late && own_.contains_any(columns_of(plan_, *call.filter))) return false;
    if (call.arguments.empty()) return true;
    const ExpressionId value = call.arguments[0];
    // Such a sum can overflow, or meet both infinities, on the rows that were to be left out.
    const TypeId type = plan_.expressions[value].type.id;
    const bool can_fail =
        call.kind == AggregateKind::sum && (is_float(type) || type == TypeId::interval);
    if (can_fail && (is_padded || filters_late || !is_own(value))) return false;
    return is_own(value) || is_choice(value);
  }

  /// What the operators above read of the candidate's rows. Nothing if one of them could tell apart
  /// values that a group merges, as x::text does 1.0 and 1.00.
  [[nodiscard]] std::optional<ExpressionList> keys_for(bool is_padded) const {
    ExpressionList compared = key_expressions(upper_);
    ExpressionList read;
    for (const Step& step : path_) {
      const Join& join = *as<Join>(*step.join);
      for (const JoinKey& key : join.keys) compared.insert(compared.end(), {key.probe, key.build});
      read.append_range(join.conditions);
    }
    ExpressionList keys;
    for (const ExpressionId id : compared) {
      const bool is_key =
          is_own(id) && !plan_.expressions[id].is_constant && (as_column(plan_, id) || !is_padded);
      if (!contains(keys, id)) (is_key ? keys : read).push_back(id);
    }
    for (const ColumnId column : plan_.expressions.columns_of(read)) {
      if (!own_.contains(column)) continue;
      if (has_unlike_equals(plan_.columns[column].type)) return std::nullopt;
      if (!contains(keys, plan_.read(column))) keys.push_back(plan_.read(column));
    }
    return keys;
  }

  [[nodiscard]] double grouping_cost(const ExpressionList& keys) const {
    double cost = group_cost + (call_cost * static_cast<double>(upper_.calls.size()));
    for (const ExpressionId key : keys) {
      cost +=
          form_of(plan_.expressions[key].type) == Form::bytes ? boxed_key_cost : narrow_key_cost;
    }
    return cost;
  }

  void consider(bool is_padded) {
    const PlanOperator& input = *path_.back().input();
    const std::optional<ExpressionList> keys = keys_for(is_padded);
    if (!keys || keys->empty()) return;
    const bool is_placed = !match_keys(plan_, expected_placement(plan_, input), *keys).empty();
    const double rows_apart = input.estimated_rows / (is_placed ? 1 : nodes_);
    const double expected = estimator_.groups(*keys, rows_apart) / rows_apart;
    double share = expected * hoped_share;
    for (const ExpressionId key : *keys)
      share = std::max(share, estimator_.groups(ExpressionList{key}, rows_apart) / rows_apart);

    // The filter of a join whose build side is everywhere passes beneath the early aggregate.
    double rows = input.estimated_rows;
    for (const Step& step : path_ | std::views::reverse) {
      if (step.side != 0 || !is_on_every_node(expected_placement(plan_, step.other()).locality))
        break;
      rows = std::min(rows, step.join->estimated_rows);
    }
    double above = op_.inputs[0]->estimated_rows * grouping_cost(key_expressions(upper_));
    for (const AggregateCall& call : upper_.calls) {
      if (!call.arguments.empty() && is_choice(call.arguments[0]))
        above += op_.inputs[0]->estimated_rows * choice_cost;
    }
    for (const Step& step : path_) above += std::min(rows, step.join->estimated_rows) * join_cost;
    const double gain =
        (above * (1 - share)) - (rows * (grouping_cost(*keys) + (share * new_group_cost)));
    if (gain > best_.gain) best_ = {path_, *keys, expected, gain};
  }

  void lower_call(AggregateCall& call, Aggregate& lower) {
    std::optional<ExpressionId> filter;
    if (call.filter && !is_own(*call.filter)) filter = std::exchange(call.filter, {});
    if (call.arguments.empty() || is_own(call.arguments[0])) {
      split_call(plan_, call, lower);
    } else {
      const Expression choice = plan_.expressions[call.arguments[0]];
      const AggregateCall whole = call;
      ExpressionList parts = choice.arguments;
      for (size_t i = 0; i < parts.size(); ++i) {
        if (!is_result(choice, i)) continue;
        const Expression& result = plan_.expressions[parts[i]];
        if (result.kind == ExpressionKind::constant && is_null(result.value)) {
          parts[i] = null_of(plan_, plan_.columns[call.column].type);
          continue;
        }
        call = whole;
        call.arguments = {parts[i]};
        split_call(plan_, call, lower);
        parts[i] = call.arguments[0];
      }
      call = {.column = whole.column,
              .kind = combining_kind(whole.kind),
              .arguments = {case_of(plan_, std::move(parts))}};
    }
    call.filter = filter;
  }

  void apply() {
    PlanPointer& input = best_.path.back().input();
    own_ = ColumnSet(output_columns(*input));
    Aggregate lower{.keys = {}, .partial = true};
    for (const ExpressionId key : best_.keys) add_key(plan_, lower, key);
    for (AggregateCall& call : upper_.calls) lower_call(call, lower);
    Slots slots;
    for (Definition& key : upper_.keys) slots.push_back(&key.expression);
    for (const Step& step : best_.path) slots.append_range(expression_slots(*step.join));
    rewrite(plan_, slots, [&](ExpressionId original, ExpressionId rebuilt) {
      return contains(best_.keys, original) ? add_key(plan_, lower, original) : rebuilt;
    });
    const double rows = input->estimated_rows;
    wrap(input, std::move(lower));
    estimator_.estimate(*input);
    input->estimated_rows = rows * best_.share;
    for (const Step& step : best_.path) {
      step.join->estimated_rows = std::max(step.join->estimated_rows * best_.share,
                                           std::min(step.join->estimated_rows, op_.estimated_rows));
    }
  }

  Plan& plan_;
  Estimator& estimator_;
  PlanOperator& op_;
  Aggregate& upper_;
  double nodes_;
  std::vector<Step> path_;
  ColumnSet own_;  ///< the columns of the candidate at hand
  Candidate best_;
};

}  // namespace

void aggregate_early(Plan& plan, Estimator& estimator, PlanOperator& op, double nodes) {
  if (!can_split(*as<Aggregate>(op)) || is_volatile(plan, op)) return;
  EarlyAggregator(plan, estimator, op, nodes).run();
}

}  // namespace hotshard::planning
