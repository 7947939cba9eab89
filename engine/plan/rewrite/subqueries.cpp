// Turns subqueries into joins. The right side of such a join may still read the columns of its
// left, which decorrelate.cpp then removes.
#include <algorithm>

#include "base/error.h"
#include "plan/passes.h"
#include "plan/rewrite/guards.h"
#include "plan/sequence_calls.h"

namespace hotshard::planning {
namespace {

/// A correlated subquery that is read twice is copied, which doubles it at each level of nesting.
constexpr size_t max_copied_depth = 14;

bool has_at_most_one_row(const Plan& plan, const PlanOperator& op) {
  const Limit* limit = as<Limit>(op);
  if (limit != nullptr && limit->count && as_integer(plan, *limit->count).value_or(2) <= 1) {
    return true;
  }
  if (is<Filter, Project, Sort, Limit>(op)) return has_at_most_one_row(plan, *op.inputs[0]);
  return has_exactly_one_row(op);
}

/// Whether the operator has a row exactly when its input has one.
bool keeps_existence(const Plan& plan, const PlanOperator& op) {
  if (const auto* limit = as<Limit>(op)) {
    return !limit->offset && limit->count && as_integer(plan, *limit->count).value_or(0) > 0;
  }
  if (const auto* aggregate = as<Aggregate>(op)) return !aggregate->keys.empty();
  return is<Project, Sort, Window>(op);
}

/// How the value of a subquery is used.
struct Use {
  bool only_truth = false;              ///< NULL and false have the same effect
  bool guarded = false;                 ///< some rows may not need it
  std::optional<ExpressionId> guard{};  ///< true for the rows that do
};

class Expander {
 public:
  Expander(Plan& plan, const PlannerContext& context)
      : plan_(plan), context_(context), is_prepared_(plan.subqueries.size()) {}

  void visit(PlanPointer& op) {
    if (is<Values>(*op)) lower_operator(plan_, op);
    for (PlanPointer& input : op->inputs) visit(input);
    if (is<Join>(*op)) {
      visit_join(op);
    } else if (auto* filter = as<Filter>(*op)) {
      const ExpressionList conditions = std::move(filter->conditions);
      unwrap(op);
      add_conditions(op, conditions);
    } else if (auto* set = as<SetOperation>(*op)) {
      for (size_t i = 0; i < op->inputs.size(); ++i) {
        expand(op->inputs[i], slots_of(set->sources[i]));
        compute_volatile(op->inputs[i], slots_of(set->sources[i]));
      }
    } else if (!op->inputs.empty()) {
      if (auto* aggregate = as<Aggregate>(*op)) spell_out_filters(*aggregate);
      expand(op->inputs[0], expression_slots(*op));
    }
    lower_operator(plan_, op);
  }

  void compute_volatile(PlanPointer& input, Slots slots) {
    std::erase_if(slots, [&](ExpressionId* id) { return !plan_.expressions[*id].is_volatile; });
    compute_above(plan_, input, slots);
  }

  /// Joins each subquery in the slots to `input`, and puts its value in its place.
  void expand(PlanPointer& input, const Slots& slots, bool are_conditions = false) {
    const ExpressionList roots = with_subqueries(slots);
    if (roots.empty()) return;
    const Sort* order = ordering_of(*input);
    ExpressionList valued = are_conditions ? ExpressionList{} : roots;
    for (const ExpressionId id : plan_.expressions.reachable(roots)) {
      const Expression& node = plan_.expressions[id];
      if (node.kind == ExpressionKind::logical_and || node.kind == ExpressionKind::logical_or)
        continue;
      valued.insert(valued.end(), node.arguments.begin(), node.arguments.end());
    }
    valued = plan_.expressions.reachable(valued);
    const auto guards = guards_of(plan_, roots);
    std::unordered_map<ExpressionId, ExpressionId> values;
    rewrite(plan_, slots, [&](ExpressionId id, ExpressionId rebuilt) {
      if (plan_.expressions[id].kind != ExpressionKind::subquery) return rebuilt;
      Use use{.only_truth = !contains(valued, id),
              .guarded = guards.at(id) != boolean(plan_, true)};
      if (use.guarded) use.guard = evaluable(guards.at(id), values);
      return values[id] = value_of(input, rebuilt, use);
    });
    if (order != nullptr) wrap(input, Sort{order->keys});
  }

  void check_size(const PlanOperator& op) const {
    context_.check_deadline();
    check_plan_size(plan_, op);
  }

 private:
  [[nodiscard]] ExpressionList with_subqueries(const Slots& slots) const {
    ExpressionList found;
    for (const ExpressionId* slot : slots) {
      if (plan_.expressions[*slot].has_subquery) found.push_back(*slot);
    }
    return found;
  }

  /// The guard over the values of the subqueries so far. Nothing if it needs a later one, or a
  /// draw.
  std::optional<ExpressionId> evaluable(
      ExpressionId guard, const std::unordered_map<ExpressionId, ExpressionId>& values) {
    rewrite(plan_, {&guard}, [&](ExpressionId id, ExpressionId rebuilt) {
      return values.contains(id) ? values.at(id) : rebuilt;
    });
    const Expression& node = plan_.expressions[guard];
    return node.has_subquery || node.is_volatile ? std::nullopt : std::optional(guard);
  }

  /// FILTER guards an aggregate's arguments as a CASE does.
  void spell_out_filters(Aggregate& aggregate) {
    for (AggregateCall& call : aggregate.calls) {
      if (!call.filter || plan_.expressions[*call.filter].is_volatile || call.distinct) continue;
      for (ExpressionId& argument : call.arguments) {
        if (plan_.expressions[argument].has_subquery)
          argument = only_when(plan_, *call.filter, argument);
      }
    }
  }

  /// A copy of the subquery with columns of its own, and with no subquery in its tree.
  Subquery instance_of(uint32_t index) {
    Subquery& subquery = plan_.subqueries[index];
    if (!is_prepared_[index]) {
      is_prepared_[index] = true;
      visit(subquery.root);
      if (subquery.kind != SubqueryKind::exists) expand(subquery.root, {&subquery.expression});
    }
    check_size(*subquery.root);
    Clone clone = clone_tree(plan_, *subquery.root);
    if (subquery.kind != SubqueryKind::exists) {
      return {subquery.kind, std::move(clone.root),
              substitute(plan_, subquery.expression, clone.columns)};
    }
    while (keeps_existence(plan_, *clone.root)) unwrap(clone.root);
    if (free_columns(plan_, *clone.root).empty()) wrap(clone.root, Limit{bigint(plan_, 1), {}});
    return {subquery.kind, std::move(clone.root), boolean(plan_, true)};
  }

  /// As instance_of. A volatile value that is tested against the rows is computed once, on `input`.
  Subquery instance_for(PlanPointer& input, uint32_t index) {
    Subquery subquery = instance_of(index);
    if (subquery.kind != SubqueryKind::any || !plan_.expressions[subquery.expression].is_volatile) {
      return subquery;
    }
    rewrite(plan_, {&subquery.expression}, [&](ExpressionId id, ExpressionId rebuilt) {
      const Expression& node = plan_.expressions[id];
      const bool is_draw = node.is_volatile && node.arguments.empty() && !is_sequence_marker(node);
      if (!is_draw && !is_sequence_call(plan_.expressions, id)) return rebuilt;
      const Definition draw = define(plan_, rebuilt);
      add_project(input, {draw});
      return plan_.read(draw.column);
    });
    return subquery;
  }

  /// The node's arguments are pairs: the number of a column that the subquery reads, and the value
  /// that each row of `input` gives that column. They are a function's (sql/objects/).
  void pass_arguments(PlanPointer& input, Subquery& subquery, ExpressionId node, Use use) {
    const ExpressionList pairs = plan_.expressions[node].arguments;
    std::vector<Definition> values;
    ColumnMap columns;
    for (size_t i = 0; i < pairs.size(); i += 2) {
      values.push_back(
          define(plan_, use.guard ? only_when(plan_, *use.guard, pairs[i + 1]) : pairs[i + 1]));
      columns[*as_integer(plan_, pairs[i])] = plan_.read(values.back().column);
    }
    if (values.empty()) return;
    add_project(input, std::move(values));
    Slots slots = tree_slots(*subquery.root);
    slots.push_back(&subquery.expression);
    substitute(plan_, slots, columns);
  }

  ExpressionId value_of(PlanPointer& input, ExpressionId node, Use use) {
    check_size(*input);
    Subquery subquery = instance_for(input, plan_.expressions[node].index);
    pass_arguments(input, subquery, node, use);
    if (use.guard) apply_guard(plan_, input, subquery, *use.guard);
    if (subquery.kind == SubqueryKind::scalar) return scalar_value(input, subquery, use.guarded);
    if (use.only_truth || is_two_valued(*input, subquery, subquery.expression)) {
      return join_mark(input, subquery);
    }
    const auto may_be_unknown = join_null_counts(input, subquery);
    if (may_be_unknown) return three_valued(join_mark(input, subquery), *may_be_unknown);
    Aggregate outcomes;
    const ExpressionId test = subquery.expression;
    const ExpressionId any_true =
        add_call(plan_, outcomes, {.kind = AggregateKind::max, .arguments = {test}}, boolean_type);
    const ExpressionId any_null =
        add_call(plan_, outcomes,
                 {.kind = AggregateKind::max, .arguments = {null_test(plan_, test)}}, boolean_type);
    wrap(subquery.root, std::move(outcomes));
    add_join(input, {}, std::move(subquery.root));
    return three_valued(any_true, any_null);
  }

  ExpressionId three_valued(ExpressionId is_true, ExpressionId is_unknown) {
    return case_of(plan_, {is_true, boolean(plan_, true), is_unknown, null_of(plan_, boolean_type),
                           boolean(plan_, false)});
  }

  /// Of a scalar subquery that could have several rows, which is an error.
  ExpressionId only_value(PlanPointer& input, Subquery& subquery, bool guarded) {
    PlanPointer& root = subquery.root;
    ExpressionId value = subquery.expression;
    for (; guarded && is<Project>(*root) && !is_volatile(plan_, *root); unwrap(root)) {
      ColumnMap defined;
      for (const Definition& each : as<Project>(*root)->columns)
        defined[each.column] = each.expression;
      value = substitute(plan_, value, defined);
    }
    Aggregate single;
    const auto first = [&](ExpressionId id) {
      return add_call(plan_, single, {.kind = AggregateKind::first, .arguments = {id}},
                      plan_.expressions[id].type);
    };
    // What can fail is computed after the join, and so only for the rows that need it.
    const bool is_late =
        guarded && plan_.expressions[value].can_fail && !plan_.expressions[value].is_volatile;
    ColumnMap firsts;
    for (const ColumnId column : is_late ? columns_of(plan_, value) : std::vector<ColumnId>{})
      firsts[column] = first(plan_.read(column));
    value = is_late
                ? only_when(plan_, first(boolean(plan_, true)), substitute(plan_, value, firsts))
                : first(value);
    const ExpressionId rows = add_call(plan_, single, {}, bigint_type);
    wrap(root, std::move(single));
    add_join(input, {}, std::move(root));
    return only_when(plan_, plan_.expressions.call("$single_row", {rows}), value);
  }

  ExpressionId scalar_value(PlanPointer& input, Subquery& subquery, bool guarded) {
    PlanPointer& root = subquery.root;
    if (!has_at_most_one_row(plan_, *root)) return only_value(input, subquery, guarded);
    const Definition value = define(plan_, subquery.expression);
    add_project(root, {value});
    const bool always_has_row = has_exactly_one_row(*root);
    // Projections above the join are inlined, and so stay under the subquery's guard.
    std::vector<Project> lazy;
    while (guarded && always_has_row && is<Project>(*root) && !is_volatile(plan_, *root)) {
      lazy.push_back(std::move(*as<Project>(*root)));
      unwrap(root);
    }
    add_join(input, {.kind = always_has_row ? JoinKind::inner : JoinKind::left}, std::move(root));
    for (; !lazy.empty(); lazy.pop_back()) wrap(input, std::move(lazy.back()));
    return plan_.read(value.column);
  }

  ExpressionId join_mark(PlanPointer& input, Subquery& subquery) {
    const ColumnId mark = plan_.add_column("matched", boolean_type);
    add_join(input, {JoinKind::mark, conjuncts_of(plan_, {subquery.expression}), {}, mark},
             std::move(subquery.root));
    return plan_.read(mark);
  }

  bool is_two_valued(const PlanOperator& input, const Subquery& subquery, ExpressionId test) {
    const ExpressionList tests = conjuncts_of(plan_, {test});
    return std::all_of(tests.begin(), tests.end(), [&](ExpressionId id) {
      const Expression& node = plan_.expressions[id];
      return is_comparison(node.kind) &&
             std::all_of(node.arguments.begin(), node.arguments.end(), [&](ExpressionId side) {
               return is_never_null(plan_, input, side) ||
                      is_never_null(plan_, *subquery.root, side);
             });
    });
  }

  /// For a plain comparison, whether any row's test is NULL follows from two counts over all the
  /// rows, wherever they are. Joins those to `input`, and gives that condition.
  std::optional<ExpressionId> join_null_counts(PlanPointer& input, Subquery& subquery) {
    const Expression test = plan_.expressions[subquery.expression];
    if (!is_comparison(test.kind)) return std::nullopt;
    const ExpressionId outer = test.arguments[0];
    const ExpressionId inner = test.arguments[1];
    const ColumnSet inside(output_columns(*subquery.root));
    if (inside.contains_any(columns_of(plan_, outer))) return std::nullopt;
    if (free_columns(plan_, *subquery.root).empty()) {
      prepare_to_reread(plan_, subquery.root, "in_list");
    } else if (!is_repeatable(plan_, *subquery.root) ||
               depth_of(*subquery.root) > max_copied_depth) {
      return std::nullopt;
    }
    Clone again = clone_tree(plan_, *subquery.root);
    Aggregate counts;
    const ExpressionId rows = add_call(plan_, counts, {}, bigint_type);
    const ExpressionId values = add_call(
        plan_, counts,
        {.kind = AggregateKind::count, .arguments = {substitute(plan_, inner, again.columns)}},
        bigint_type);
    wrap(again.root, std::move(counts));
    add_join(input, {}, std::move(again.root));
    const ExpressionId has_rows = compare(plan_, ExpressionKind::greater, rows, bigint(plan_, 0));
    return disjunction(plan_, {compare(plan_, ExpressionKind::less, values, rows),
                               conjunction(plan_, {has_rows, null_test(plan_, outer)})});
  }

  /// Keeps the rows of `input` for which every row's test is false.
  void join_anti(PlanPointer& input, Subquery& subquery) {
    ExpressionList tests = conjuncts_of(plan_, {subquery.expression});
    if (!is_two_valued(*input, subquery, subquery.expression)) {
      if (const auto may_be_unknown = join_null_counts(input, subquery)) {
        add_filter(input, {negation(plan_, *may_be_unknown)});
      } else {
        for (ExpressionId& test : tests) {
          if (is_two_valued(*input, subquery, test)) continue;
          test = coalesce(plan_, test, boolean(plan_, true));
        }
      }
    }
    add_join(input, {JoinKind::anti, std::move(tests)}, std::move(subquery.root));
  }

  void add_condition(PlanPointer& input, ExpressionId condition) {
    const bool is_negated = plan_.expressions[condition].kind == ExpressionKind::logical_not;
    const Expression& node =
        plan_.expressions[is_negated ? plan_.expressions[condition].arguments[0] : condition];
    if (node.kind != ExpressionKind::subquery ||
        plan_.subqueries[node.index].kind == SubqueryKind::scalar) {
      expand(input, {&condition}, true);
      add_filter(input, {condition});
      return;
    }
    check_size(*input);
    const Sort* order = ordering_of(*input);
    Subquery subquery = instance_for(input, node.index);
    if (is_negated) {
      join_anti(input, subquery);
    } else {
      add_join(input, {JoinKind::semi, conjuncts_of(plan_, {subquery.expression})},
               std::move(subquery.root));
    }
    if (order != nullptr) wrap(input, Sort{order->keys});
  }

  /// The plain conditions go first, so that subqueries see only the rows that pass them.
  void add_conditions(PlanPointer& input, const ExpressionList& conditions) {
    ExpressionList plain;
    ExpressionList later;
    for (const ExpressionId id : conjuncts_of(plan_, conditions)) {
      const bool waits =
          plan_.expressions[id].has_subquery || (!later.empty() && needs_guard(plan_, {id}));
      (waits ? later : plain).push_back(id);
    }
    add_filter(input, std::move(plain));
    for (const ExpressionId id : later) add_condition(input, id);
  }

  std::vector<ColumnId> columns_read_by(uint32_t index) {
    Subquery subquery = instance_of(index);
    add_project(subquery.root, {{plan_.add_column("", boolean_type), subquery.expression}});
    return free_columns(plan_, *subquery.root);
  }

  void visit_join(PlanPointer& op) {
    Join& join = *as<Join>(*op);
    if (join.kind == JoinKind::right) mirror(*op);
    ExpressionList special;
    for (const ExpressionId id : conjuncts_of(plan_, std::exchange(join.conditions, {}))) {
      const Expression& node = plan_.expressions[id];
      const bool is_special =
          node.has_subquery || (node.is_volatile && join.kind == JoinKind::inner);
      (is_special ? special : join.conditions).push_back(id);
    }
    if (special.empty()) return;
    if (join.kind == JoinKind::inner) return add_conditions(op, special);
    const ColumnSet left(output_columns(*op->inputs[0]));
    const ColumnSet right(output_columns(*op->inputs[1]));
    rewrite(plan_, slots_of(special), [&](ExpressionId id, ExpressionId rebuilt) {
      if (plan_.expressions[id].kind != ExpressionKind::subquery) return rebuilt;
      const uint32_t index = plan_.expressions[id].index;
      if (!plan_.expressions[id].arguments.empty()) {
        unsupported("a function's query with a volatile part or a subquery in an outer join's ON",
                    plan_.expressions[id].position);
      }
      const std::vector<ColumnId> read = columns_read_by(index);
      const bool reads_right = right.contains_any(read);
      if (reads_right && join.kind == JoinKind::full && left.contains_any(read)) {
        unsupported("a subquery that reads both sides of a FULL JOIN in its condition",
                    plan_.expressions[id].position);
      }
      return value_of(op->inputs[reads_right ? 1 : 0], id, {.guarded = true});
    });
    join.conditions.insert(join.conditions.end(), special.begin(), special.end());
  }

  Plan& plan_;
  const PlannerContext& context_;
  std::vector<bool> is_prepared_;
};

}  // namespace

void expand_subqueries(Plan& plan, const PlannerContext& context) {
  Expander expander(plan, context);
  for_each_tree(plan, [&](PlanPointer& root, const Slots& outputs) {
    expander.visit(root);
    expander.expand(root, outputs);
    expander.compute_volatile(root, outputs);
    expander.check_size(*root);
  });
  plan.subqueries.clear();
}

}  // namespace hotshard::planning
