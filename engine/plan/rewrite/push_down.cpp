// Moves conditions towards the scans.
//
// A region is a tree of Filters and inner joins, and of the left sides of left, semi, anti and mark
// joins: within it, a condition may stand anywhere above the columns that it reads. All conditions
// of a region are gathered, completed with those they imply, and scattered again. Lists keep their
// order, inner conditions first, so a guard stays before what it guards.
//
// A shared plan comes after its readers, and need not give the rows that all of them filter away.
#include <algorithm>
#include <ranges>

#include "plan/passes.h"
#include "plan/rewrite/guards.h"
#include "plan/rewrite/implied.h"

namespace hotshard::planning {
namespace {

struct Condition {
  ExpressionId id;
  std::vector<ColumnId> columns;
};

struct Region {
  ExpressionList conditions;
  std::vector<const PlanOperator*> leaves;
  /// Of its decorrelated inner joins, each with the place in `conditions` where its own begin.
  std::vector<std::pair<Tie, size_t>> ties;
};

ExpressionList joined(ExpressionList first, const ExpressionList& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Pusher {
 public:
  Pusher(Plan& plan, const PlannerContext& context)
      : plan_(plan),
        context_(context),
        rewrites_(context.settings.debug_rewrites),
        readers_(plan.shared.size()) {}

  void run() {
    push(plan_.root, {});
    for (size_t index = plan_.shared.size(); index-- > 0;) {
      push(plan_.shared[index].root, wanted_of(index));
    }
  }

 private:
  /// A scan of a shared plan, with the conditions just above it.
  struct Reader {
    std::vector<ColumnId> columns;
    ExpressionList conditions;
  };

  /// For each output that every reader tests by itself, the OR of those tests.
  ExpressionList wanted_of(size_t index) {
    const SharedPlan& shared = plan_.shared[index];
    ExpressionList wanted;
    if (!rewrites_ || readers_[index].empty() || !may_inline(plan_, shared)) return wanted;
    for (size_t i = 0; i < shared.outputs.size(); ++i) {
      if (fails_on_markers(plan_, {shared.outputs[i]}) ||
          plan_.expressions[shared.outputs[i]].is_volatile)
        continue;
      ExpressionList branches;
      const bool all_test = std::ranges::all_of(readers_[index], [&](const Reader& reader) {
        ExpressionList own = reader.conditions;
        std::erase_if(own, [&](ExpressionId id) {
          return columns_of(plan_, id) != std::vector{reader.columns[i]} ||
                 fails_on_markers(plan_, {id});
        });
        if (own.empty()) return false;
        const ExpressionId branch =
            substitute(plan_, conjunction(plan_, own), {{reader.columns[i], shared.outputs[i]}});
        if (!contains(branches, branch)) branches.push_back(branch);
        return true;
      });
      if (all_test) wanted.push_back(disjunction(plan_, std::move(branches)));
    }
    return wanted;
  }

  void push(PlanPointer& op, ExpressionList conditions) {
    context_.check_deadline();
    if (rewrites_) narrow_outer_joins(*op, conditions);
    Region region;
    gather(op, region);
    region.conditions.append_range(conjuncts_of(plan_, conditions));
    // The innermost tie goes on last, since an outer one may itself need it.
    for (const auto& [tie, start] : region.ties | std::views::reverse) {
      for (ExpressionId& id : std::span(region.conditions).subspan(start))
        id = tie.guard(plan_, id);
    }
    conditions = factored(plan_, region.conditions);
    if (std::ranges::any_of(conditions, [&](ExpressionId id) { return is_never_true(id); })) {
      op = make_operator(Values{.columns = output_columns(*op)});
      return;
    }
    if (rewrites_ && region.leaves.size() > 1) add_implied(conditions, region.leaves);
    std::vector<Condition> placed;
    for (const ExpressionId id : conditions) placed.push_back({id, columns_of(plan_, id)});
    scatter(op, std::move(placed), conditions);
  }

  [[nodiscard]] bool is_never_true(ExpressionId id) const {
    return is_literal(plan_.expressions[id]) && as_integer(plan_, id) != 1;
  }

  [[nodiscard]] bool rejects(const ExpressionList& conditions, const PlanOperator& side) const {
    return !conditions.empty() && rejects_nulls(plan_, conditions, ColumnSet(output_columns(side)));
  }

  /// An outer join need not pad the rows that a condition above it would remove.
  void narrow_outer_joins(PlanOperator& op, const ExpressionList& above) {
    if (const auto* filter = as<Filter>(op)) {
      return narrow_outer_joins(*op.inputs[0], joined(above, filter->conditions));
    }
    Join* join = as<Join>(op);
    if (join == nullptr) return;
    if (join->kind == JoinKind::full && rejects(above, *op.inputs[1])) mirror(op);
    if (join->kind == JoinKind::full && rejects(above, *op.inputs[0])) join->kind = JoinKind::left;
    const bool can_be_inner = join->kind == JoinKind::left && !is_volatile(plan_, op);
    if (can_be_inner && rejects(above, *op.inputs[1])) join->kind = JoinKind::inner;
    if (join->kind == JoinKind::full) return;
    const bool filters = join->kind == JoinKind::inner || join->kind == JoinKind::semi;
    const ExpressionList known = filters ? joined(above, join->conditions) : above;
    narrow_outer_joins(*op.inputs[0], known);
    if (join->kind == JoinKind::inner) narrow_outer_joins(*op.inputs[1], known);
  }

  void gather(PlanPointer& op, Region& region) {
    Filter* filter = as<Filter>(*op);
    Join* join = as<Join>(*op);
    if (filter != nullptr && !is_volatile(plan_, *op)) {
      gather(op->inputs[0], region);
      region.conditions.append_range(conjuncts_of(plan_, filter->conditions));
      unwrap(op);
    } else if (join != nullptr && join->kind != JoinKind::full) {
      gather(op->inputs[0], region);
      if (join->kind != JoinKind::inner) return;
      gather(op->inputs[1], region);
      if (join->decorrelated) region.ties.emplace_back(Tie(plan_, *op), region.conditions.size());
      region.conditions.append_range(conjuncts_of(plan_, std::exchange(join->conditions, {})));
    } else {
      region.leaves.push_back(op.get());
    }
  }

  void add_implied(ExpressionList& conditions, const std::vector<const PlanOperator*>& leaves) {
    ExpressionList implied = implied_by_equality(plan_, conditions);
    for (const ExpressionId id : conditions) {
      if (plan_.expressions[id].kind != ExpressionKind::logical_or) continue;
      for (const PlanOperator* leaf : leaves) {
        const auto part = implied_by_or(plan_, id, ColumnSet(output_columns(*leaf)));
        if (part) implied.push_back(*part);
      }
    }
    conditions = conjuncts_of(plan_, joined(std::move(conditions), implied));
  }

  static std::vector<Condition> take_within(std::vector<Condition>& conditions,
                                            const PlanOperator& side) {
    std::vector<Condition> taken;
    if (conditions.empty()) return taken;
    const ColumnSet columns(output_columns(side));
    for (Condition& condition : std::exchange(conditions, {})) {
      (columns.contains_all(condition.columns) ? taken : conditions)
          .push_back(std::move(condition));
    }
    return taken;
  }

  static ExpressionList ids_of(const std::vector<Condition>& conditions) {
    ExpressionList ids;
    for (const Condition& condition : conditions) ids.push_back(condition.id);
    return ids;
  }

  /// `region` holds on every row that leaves the region.
  void scatter(PlanPointer& op, std::vector<Condition> conditions, const ExpressionList& region) {
    Join* join = as<Join>(*op);
    if (join == nullptr || join->kind == JoinKind::full)
      return push_through(op, ids_of(conditions));
    std::vector<Condition> left;
    for (Condition& condition : take_within(conditions, *op->inputs[0])) {
      const bool waits = join->is_except && fails_on_markers(plan_, {condition.id});
      (waits ? conditions : left).push_back(std::move(condition));
    }
    scatter(op->inputs[0], std::move(left), region);
    if (join->kind == JoinKind::inner) {
      scatter(op->inputs[1], take_within(conditions, *op->inputs[1]), region);
      join->conditions = ids_of(conditions);
      return;
    }
    push_to_right(*op, region);
    add_filter(op, ids_of(conditions));
  }

  /// The right side of a left, semi, anti or mark join needs only the rows that can match.
  void push_to_right(PlanOperator& op, const ExpressionList& region) {
    Join& join = *as<Join>(op);
    const ColumnSet left(output_columns(*op.inputs[0]));
    const ColumnSet right(output_columns(*op.inputs[1]));
    const ExpressionList own = factored(plan_, std::exchange(join.conditions, {}));
    ExpressionList pushed;
    for (const ExpressionId id : own) {
      const bool stays = plan_.expressions[id].is_volatile ||
                         (!join.conditions.empty() && needs_guard(plan_, {id})) ||
                         !right.contains_all(columns_of(plan_, id));
      (stays ? join.conditions : pushed).push_back(id);
    }
    if (rewrites_) {
      ExpressionList known = region;
      std::erase_if(known,
                    [&](ExpressionId id) { return !left.contains_all(columns_of(plan_, id)); });
      for (const ExpressionId id : implied_by_equality(plan_, joined(known, own))) {
        if (right.contains_all(columns_of(plan_, id))) pushed.push_back(id);
      }
      for (const ExpressionId id : own) {
        if (const auto part = implied_by_or(plan_, id, right)) pushed.push_back(*part);
      }
    }
    push(op.inputs[1], std::move(pushed));
    if (rewrites_ && join.kind != JoinKind::left) keep_extreme(op, left, right);
  }

  /// Some row is greater than a value exactly when the greatest is, so no pair needs testing.
  void keep_extreme(PlanOperator& op, const ColumnSet& left, const ColumnSet& right) {
    ExpressionList& conditions = as<Join>(op)->conditions;
    if (conditions.size() != 1) return;
    const Expression test = plan_.expressions[conditions[0]];
    if (test.kind < ExpressionKind::less || test.kind > ExpressionKind::greater_equal ||
        test.is_volatile)
      return;
    for (size_t inner = 0; inner < 2; ++inner) {
      ExpressionList sides = test.arguments;
      if (!right.contains_all(columns_of(plan_, sides[inner])) ||
          !left.contains_all(columns_of(plan_, sides[1 - inner])))
        continue;
      const bool wants_least = (test.kind <= ExpressionKind::less_equal) == (inner == 0);
      Aggregate extreme;
      sides[inner] = add_call(plan_, extreme,
                              {.kind = wants_least ? AggregateKind::min : AggregateKind::max,
                               .arguments = {sides[inner]}},
                              plan_.expressions[sides[inner]].type);
      wrap(op.inputs[1], std::move(extreme));
      conditions = {compare(plan_, test.kind, sides[0], sides[1])};
      return;
    }
  }

  /// The output columns that a condition may read and still go beneath the operator, each with
  /// what it is there.
  ColumnMap passing_columns(PlanOperator& op, size_t input) {
    ColumnMap map;
    const auto add = [&](ColumnId column, ExpressionId id) {
      if (!plan_.expressions[id].is_volatile) map[column] = id;
    };
    if (is<Filter, Project, Series, Sort>(op)) {
      for (const ColumnId column : output_columns(*op.inputs[0])) add(column, plan_.read(column));
    }
    if (const auto* project = as<Project>(op)) {
      for (const Definition& column : project->columns) add(column.column, column.expression);
    } else if (const auto* aggregate = as<Aggregate>(op)) {
      for (const Definition& key : aggregate->keys) add(key.column, key.expression);
    } else if (const auto* window = as<Window>(op)) {
      for (const ExpressionId key : window->partition) {
        if (const auto column = as_column(plan_, key)) add(*column, key);
      }
    } else if (const auto* set = as<SetOperation>(op)) {
      for (size_t i = 0; i < set->columns.size(); ++i) add(set->columns[i], set->sources[input][i]);
    }
    return map;
  }

  void push_through(PlanPointer& op, const ExpressionList& conditions) {
    // The stages beneath it would start all the same, and could fail.
    if (const auto* limit = as<Limit>(*op); limit != nullptr && limit->count && !limit->offset &&
                                            as_integer(plan_, *limit->count) == 0) {
      op = make_operator(Values{.columns = output_columns(*op)});
      return;
    }
    if (const auto* scan = as<SharedScan>(*op)) {
      readers_[scan->index].push_back({scan->columns, conditions});
    }
    ExpressionList beneath;
    ExpressionList above;
    ColumnMap passing;
    if (!conditions.empty() && !op->inputs.empty()) passing = passing_columns(*op, 0);
    for (const ExpressionId id : conditions) {
      const std::vector<ColumnId> read = columns_of(plan_, id);
      const bool passes =
          !passing.empty() &&
          std::all_of(read.begin(), read.end(), [&](ColumnId c) { return passing.contains(c); }) &&
          ((above.empty() && !is<Filter>(*op)) || !needs_guard(plan_, {id}));
      (passes ? beneath : above).push_back(id);
    }
    for (size_t i = 0; i < op->inputs.size(); ++i) {
      ExpressionList moved = beneath;
      if (i > 0 && !moved.empty()) passing = passing_columns(*op, i);
      substitute(plan_, slots_of(moved), passing);
      push(op->inputs[i], std::move(moved));
    }
    add_filter(op, std::move(above));
  }

  Plan& plan_;
  const PlannerContext& context_;
  bool rewrites_;
  std::vector<std::vector<Reader>> readers_;  ///< by shared plan
};

}  // namespace

void push_down_filters(Plan& plan, const PlannerContext& context) {
  sort_shared_plans(plan);
  Pusher(plan, context).run();
}

}  // namespace hotshard::planning
