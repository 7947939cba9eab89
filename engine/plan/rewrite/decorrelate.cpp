// Removes dependent joins, whose right side reads the columns of their left.
//
// Most only filter on those columns. Such conditions are lifted into the join, and an equality
// passes an aggregate by becoming one of its keys. Any other right side is computed once for the
// domain, the distinct values that it reads, and joined back on them (Neumann and Kemper,
// "Unnesting Arbitrary Queries"). That goes from the top down, so the left side of the join at hand
// reads no outer column itself, and can be run once for both its readers.
#include <algorithm>

#include "plan/passes.h"
#include "plan/rewrite/aggregates.h"

namespace hotshard::planning {
namespace {

/// The columns of its left side that a join's right side reads.
std::vector<ColumnId> correlation_of(const Plan& plan, const PlanOperator& join) {
  std::vector<ColumnId> columns = free_columns(plan, *join.inputs[1]);
  if (columns.empty()) return columns;
  const ColumnSet left(output_columns(*join.inputs[0]));
  std::erase_if(columns, [&](ColumnId column) { return !left.contains(column); });
  return columns;
}

/// These conditions take the place of the dependency, and come before the join's own.
void tie_by(Join& join, const ExpressionList& conditions) {
  join.conditions.insert_range(join.conditions.begin(), conditions);
  join.decorrelated = true;
}

/// Lifts conditions on outer columns out of a tree. When it fails, the tree is of no further use.
class Lifter {
 public:
  Lifter(Plan& plan, std::span<const ColumnId> outer) : plan_(plan), outer_(outer) {}

  bool lift(PlanPointer& op, ExpressionList& lifted) {
    if (!outer_.contains_any(free_columns(plan_, *op))) return true;
    if (is<Limit, Window, SetOperation>(*op)) return false;
    if (auto* aggregate = as<Aggregate>(*op)) {
      return !aggregate->keys.empty() && lift_through_aggregate(*op, lifted);
    }
    if (!lift(op->inputs[0], lifted)) return false;
    Join* join = as<Join>(*op);
    if (join != nullptr && join->kind == JoinKind::inner) {
      if (!lift(op->inputs[1], lifted)) return false;
      take(join->conditions, lifted);
    } else if (auto* filter = as<Filter>(*op)) {
      take(filter->conditions, lifted);
      if (filter->conditions.empty()) unwrap(op);
    } else if (join != nullptr && join->kind == JoinKind::full) {
      return false;
    }
    return !outer_.contains_any(free_columns(plan_, *op));
  }

  bool lift_through_aggregate(PlanOperator& op, ExpressionList& lifted) {
    const ExpressionList own = expressions_of(op);
    // The aggregate is about to see the groups that no outer row asks for.
    if (outer_.contains_any(plan_.expressions.columns_of(own)) || fails_on_markers(plan_, own))
      return false;
    ExpressionList conditions;
    if (!lift(op.inputs[0], conditions)) return false;
    const ColumnSet inner(output_columns(*op.inputs[0]));
    for (ExpressionId id : conditions) {
      if (inner.contains_any(columns_of(plan_, id))) {
        const ExpressionKind kind = plan_.expressions[id].kind;
        if (kind != ExpressionKind::equal && kind != ExpressionKind::not_distinct) return false;
        ExpressionId key = plan_.expressions[id].arguments[0];
        ExpressionId value = plan_.expressions[id].arguments[1];
        if (reads_outer(key)) std::swap(key, value);
        if (reads_outer(key) || inner.contains_any(columns_of(plan_, value))) return false;
        id = compare(plan_, kind, value, add_key(plan_, *as<Aggregate>(op), key));
      }
      lifted.push_back(id);
    }
    return true;
  }

 private:
  [[nodiscard]] bool reads_outer(ExpressionId id) const {
    return outer_.contains_any(columns_of(plan_, id));
  }

  /// A condition that needs a guard follows the lifted ones, which may be its guard.
  void take(ExpressionList& conditions, ExpressionList& lifted) {
    for (const ExpressionId id : conjuncts_of(plan_, std::exchange(conditions, {}))) {
      const bool goes = reads_outer(id) || (!lifted.empty() && needs_guard(plan_, {id}));
      (goes ? lifted : conditions).push_back(id);
    }
  }

  Plan& plan_;
  ColumnSet outer_;
};

/// The right side is an aggregate with no keys, so every left row has exactly one partner. That
/// stays so in a left join with the groups, once a missing group counts 0.
bool join_with_groups(Plan& plan, PlanPointer& op, Lifter& lifter) {
  Join& join = *as<Join>(*op);
  if (join.kind == JoinKind::left && !join.conditions.empty()) return false;
  PlanPointer groups = copy_tree(*op->inputs[1]);
  ExpressionList lifted;
  if (!lifter.lift_through_aggregate(*groups, lifted)) return false;
  std::vector<Definition> counts = restore_counts(plan, *as<Aggregate>(*groups));
  const Join original = std::exchange(join, {JoinKind::left});
  tie_by(join, lifted);
  op->inputs[1] = std::move(groups);
  add_project(op, std::move(counts));
  const ExpressionId matches =
      coalesce(plan, conjunction(plan, original.conditions), boolean(plan, false));
  if (original.kind == JoinKind::mark) {
    add_project(op, {{original.mark, matches}});
  } else if (original.kind == JoinKind::anti) {
    add_filter(op, {negation(plan, matches)});
  } else {
    add_filter(op, original.conditions);
  }
  return true;
}

/// Moves the right side's top operator, which works row by row, above an inner join.
PlanPointer& rotate_above(PlanPointer& op) {
  ExpressionList conditions = std::exchange(as<Join>(*op)->conditions, {});
  OperatorDetails top = std::move(op->inputs[1]->details);
  unwrap(op->inputs[1]);
  wrap(op, std::move(top));
  PlanPointer& join = op->inputs[0];
  add_filter(op, std::move(conditions));
  return join;
}

/// LEFT JOIN LATERAL unnest(…) ON true is a series over the left rows, in which a row with no
/// elements gets the number 0.
bool pad_series(Plan& plan, PlanPointer& op) {
  const auto is_true = [&](ExpressionId id) { return id == boolean(plan, true); };
  PlanOperator* top = op->inputs[1].get();
  PlanOperator* source = is<Project>(*top) ? top->inputs[0].get() : top;
  const Series* found = as<Series>(*source);
  if (found == nullptr || found->elements.empty() || !is_unit(*source->inputs[0]) ||
      !std::ranges::all_of(as<Join>(*op)->conditions, is_true))
    return false;
  Series series = *found;
  std::vector<Definition> values =
      top == source ? std::vector<Definition>{} : as<Project>(*top)->columns;
  const ExpressionId zero = bigint(plan, 0);
  const ColumnId ordinality = std::exchange(series.column, plan.add_column("", bigint_type));
  series.stop = coalesce(plan, series.stop, zero);
  series.start = case_of(
      plan, {compare(plan, ExpressionKind::greater, series.stop, zero), series.start, zero});
  const ExpressionId number = plan.read(series.column);
  const ExpressionId is_real = compare(plan, ExpressionKind::greater, number, zero);
  for (Definition& value : values) value.expression = only_when(plan, is_real, value.expression);
  op->inputs.pop_back();
  op->details = std::move(series);
  add_project(op, {{ordinality, only_when(plan, is_real, number)}});
  add_project(op, std::move(values));
  return true;
}

/// Removes the dependency where that needs no domain.
void simplify_dependent_join(Plan& plan, PlanPointer& op, bool lifts) {
  if (!is<Join>(*op)) return;
  const std::vector<ColumnId> outer = correlation_of(plan, *op);
  if (outer.empty()) return;
  Join& join = *as<Join>(*op);
  if (join.kind == JoinKind::inner && is<Filter, Project, Series>(*op->inputs[1])) {
    PlanPointer& lowered = rotate_above(op);
    if (is_unit(*lowered->inputs[1])) return unwrap(lowered);
    return simplify_dependent_join(plan, lowered, lifts);
  }
  if (lifts && join.kind == JoinKind::left && pad_series(plan, op)) return;
  if (!lifts || has_volatile(plan, *op->inputs[1])) return;
  Lifter lifter(plan, outer);
  const Aggregate* aggregate = as<Aggregate>(*op->inputs[1]);
  if (aggregate != nullptr && aggregate->keys.empty()) {
    join_with_groups(plan, op, lifter);
    return;
  }
  PlanPointer right = copy_tree(*op->inputs[1]);
  ExpressionList lifted;
  if (!lifter.lift(right, lifted)) return;
  op->inputs[1] = std::move(right);
  tie_by(join, lifted);
}

/// Makes a tree give its rows for every row of the domain, with that row beside them.
class DomainPusher {
 public:
  /// The first `key_count` of the outer columns determine the others.
  DomainPusher(Plan& plan, const PlanOperator& source, std::vector<ColumnId> outer,
               size_t key_count)
      : plan_(plan),
        source_(source),
        outer_(std::move(outer)),
        outer_set_(outer_),
        key_count_(key_count) {}

  /// Gives the columns that stand for the outer ones in the tree's output.
  ExpressionList push(PlanPointer& op) {
    if (!is_correlated(*op)) {
      auto [domain, columns] = make_domain();
      const Sort* order = ordering_of(*op);
      add_join(op, {}, std::move(domain));
      // An aggregate above may list the rows in their order, which the join does not keep.
      if (order != nullptr) wrap(op, Sort{order->keys});
      return columns;
    }
    if (is<Join>(*op)) return push_join(op);
    if (is<SetOperation>(*op)) return push_union(*op);
    const Sort* sort = is<Limit>(*op) ? ordering_of(*op) : nullptr;
    const ExpressionList columns = push(op->inputs[0]);
    substitute(plan_, expression_slots(*op), map_to(columns));
    if (is<Aggregate>(*op)) return group_by(op, columns);
    if (is<Limit>(*op))
      limit_each(op, columns, sort != nullptr ? sort->keys : std::vector<SortKey>{});
    if (auto* window = as<Window>(*op)) {
      window->partition.append_range(keys_of(columns));
    }
    return columns;
  }

  ExpressionList match(const ExpressionList& left, const ExpressionList& right) {
    ExpressionList conditions;
    for (size_t i = 0; i < key_count_; ++i) {
      conditions.push_back(compare(plan_, ExpressionKind::not_distinct, left[i], right[i]));
    }
    return conditions;
  }

 private:
  [[nodiscard]] bool is_correlated(const PlanOperator& op) const {
    return outer_set_.contains_any(free_columns(plan_, op));
  }

  [[nodiscard]] ColumnMap map_to(const ExpressionList& columns) const {
    ColumnMap map;
    for (size_t i = 0; i < outer_.size(); ++i) map[outer_[i]] = columns[i];
    return map;
  }

  [[nodiscard]] ExpressionList keys_of(const ExpressionList& columns) const {
    return {columns.begin(), columns.begin() + key_count_};
  }

  void add_keys(Aggregate& aggregate, ExpressionList& columns) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const AggregateCall any{.kind = AggregateKind::first, .arguments = {columns[i]}};
      columns[i] = i < key_count_
                       ? add_key(plan_, aggregate, columns[i])
                       : add_call(plan_, aggregate, any, plan_.expressions[columns[i]].type);
    }
  }

  std::pair<PlanPointer, ExpressionList> make_domain() {
    Clone rows = clone_tree(plan_, source_);
    Aggregate distinct;
    ExpressionList columns;
    for (const ColumnId column : outer_) columns.push_back(rows.columns[column]);
    add_keys(distinct, columns);
    wrap(rows.root, std::move(distinct));
    return {std::move(rows.root), std::move(columns)};
  }

  ExpressionList push_join(PlanPointer& op) {
    Join& join = *as<Join>(*op);
    const bool only_right = join.kind == JoinKind::inner && !is_correlated(*op->inputs[0]) &&
                            correlation_of(plan_, *op).empty();
    ExpressionList columns = push(op->inputs[only_right ? 1 : 0]);
    substitute(plan_, expression_slots(*op), map_to(columns));
    if (join.kind != JoinKind::full) {
      // The right side now depends on its own left side, and has its turn later.
      if (!only_right) substitute(plan_, tree_slots(*op->inputs[1]), map_to(columns));
      return columns;
    }
    const ExpressionList right = push(op->inputs[1]);
    const ExpressionList same = match(columns, right);
    join.conditions.insert(join.conditions.begin(), same.begin(), same.end());
    for (size_t i = 0; i < columns.size(); ++i) columns[i] = coalesce(plan_, columns[i], right[i]);
    compute_above(plan_, op, slots_of(columns));
    return columns;
  }

  ExpressionList push_union(PlanOperator& op) {
    SetOperation& set = *as<SetOperation>(op);
    for (size_t i = 0; i < op.inputs.size(); ++i) {
      const ExpressionList columns = push(op.inputs[i]);
      substitute(plan_, slots_of(set.sources[i]), map_to(columns));
      set.sources[i].insert(set.sources[i].end(), columns.begin(), columns.end());
    }
    ExpressionList columns;
    for (const ColumnId column : outer_) {
      set.columns.push_back(define(plan_, plan_.read(column)).column);
      columns.push_back(plan_.read(set.columns.back()));
    }
    return columns;
  }

  ExpressionList group_by(PlanPointer& op, ExpressionList columns) {
    Aggregate& aggregate = *as<Aggregate>(*op);
    const bool always_has_row = aggregate.keys.empty();
    add_keys(aggregate, columns);
    if (!always_has_row) return columns;
    std::vector<Definition> counts = restore_counts(plan_, aggregate);
    auto [domain, all] = make_domain();
    add_join(domain, {JoinKind::left, match(all, columns)}, std::move(op));
    op = std::move(domain);
    add_project(op, std::move(counts));
    return all;
  }

  void limit_each(PlanPointer& op, const ExpressionList& columns, std::vector<SortKey> order) {
    const Limit limit = *as<Limit>(*op);
    const ColumnId number = plan_.add_column("row_number", bigint_type);
    op->details = Window{keys_of(columns), order, {{.column = number}}};
    const int64_t skipped = limit.offset ? *as_integer(plan_, *limit.offset) : 0;
    const int64_t count = limit.count ? *as_integer(plan_, *limit.count) : INT64_MAX;
    ExpressionList bounds;
    const auto bound = [&](ExpressionKind kind, int64_t value) {
      bounds.push_back(compare(plan_, kind, plan_.read(number), bigint(plan_, value)));
    };
    if (skipped > 0) bound(ExpressionKind::greater, skipped);
    if (count < INT64_MAX - skipped) bound(ExpressionKind::less_equal, skipped + count);
    add_filter(op, std::move(bounds));
    if (!order.empty()) wrap(op, Sort{std::move(order)});
  }

  Plan& plan_;
  const PlanOperator& source_;
  std::vector<ColumnId> outer_;
  ColumnSet outer_set_;
  size_t key_count_;
};

/// The right side may tell equal values apart, so each gets its own row of the domain.
void add_spellings(Plan& plan, PlanPointer& left, std::vector<ColumnId>& outer) {
  std::vector<Definition> spellings;
  for (const ColumnId column : outer) {
    const Type type = plan.columns[column].type;
    if (!has_unlike_equals(type)) continue;
    spellings.push_back(define(
        plan, type.id == TypeId::bpchar ? plan.expressions.call("octet_length", {plan.read(column)})
              : type.id == TypeId::numeric
                  ? plan.expressions.call("$spelling", {plan.read(column)})
                  : plan.expressions.cast(plan.read(column), {TypeId::text})));
  }
  for (const Definition& spelling : spellings) outer.push_back(spelling.column);
  add_project(left, std::move(spellings));
}

/// A value that the right side may take apart would be hashed again for each of its parts. So a
/// digest takes its place among the keys. Gives the columns that were replaced.
std::vector<ColumnId> add_digests(Plan& plan, PlanOperator& join, std::vector<ColumnId>& outer) {
  std::vector<ColumnId> replaced;
  if (!any_operator(*join.inputs[1], [](const PlanOperator& op) {
        return is<Series>(op) && !as<Series>(op)->elements.empty();
      }))
    return replaced;
  std::vector<Definition> digests;
  for (ColumnId& column : outer) {
    const TypeId type = plan.columns[column].type.id;
    if (facts_of(type).form != Form::bytes || is_number(type)) continue;
    digests.push_back(define(plan, plan.expressions.call("$digest", {plan.read(column)})));
    replaced.push_back(std::exchange(column, digests.back().column));
  }
  add_project(join.inputs[0], std::move(digests));
  return replaced;
}

void join_on_domain(Plan& plan, PlanOperator& op, std::vector<ColumnId> outer) {
  const std::vector<ColumnId> digested = add_digests(plan, op, outer);
  add_spellings(plan, op.inputs[0], outer);
  if (has_volatile(plan, *op.inputs[1])) {
    // Equal left rows each get their own draw.
    outer.push_back(plan.add_column("row_number", bigint_type));
    wrap(op.inputs[0], Window{{}, {}, {{.column = outer.back()}}});
  }
  prepare_to_reread(plan, op.inputs[0], "outer_rows");
  ExpressionList left;
  for (const ColumnId column : outer) left.push_back(plan.read(column));
  outer.append_range(digested);
  DomainPusher pusher(plan, *op.inputs[0], std::move(outer), left.size());
  tie_by(*as<Join>(op), pusher.match(left, pusher.push(op.inputs[1])));
}

/// Moves a Filter's conditions on the left side of a join beneath it, so that a domain holds only
/// the values of the rows that pass.
void filter_left_first(Plan& plan, PlanPointer& op) {
  ExpressionList conditions;
  while (is<Filter>(*op) && !is_volatile(plan, *op)) {
    conditions.insert_range(conditions.begin(), as<Filter>(*op)->conditions);
    unwrap(op);
  }
  if (const Join* join = as<Join>(*op); join != nullptr && join->kind != JoinKind::full) {
    const ColumnSet left(output_columns(*op->inputs[0]));
    ExpressionList beneath;
    for (const ExpressionId id : conjuncts_of(plan, std::exchange(conditions, {}))) {
      (left.contains_all(columns_of(plan, id)) ? beneath : conditions).push_back(id);
    }
    add_filter(op->inputs[0], std::move(beneath));
  }
  add_filter(op, std::move(conditions));
}

void remove_dependent_joins(Plan& plan, PlanPointer& op, const PlannerContext& context) {
  context.check_deadline();
  if (is<Filter>(*op)) filter_left_first(plan, op);
  simplify_dependent_join(plan, op, context.settings.debug_rewrites);
  for (size_t i = 0; i < op->inputs.size(); ++i) {
    if (i == 1 && is<Join>(*op)) {
      std::vector<ColumnId> outer = correlation_of(plan, *op);
      if (!outer.empty()) join_on_domain(plan, *op, std::move(outer));
    }
    remove_dependent_joins(plan, op->inputs[i], context);
  }
}

}  // namespace

bool decorrelate(Plan& plan, const PlannerContext& context) {
  bool found = false;
  for_each_tree(plan, [&](PlanPointer& root, const Slots&) {
    if (!any_operator(*root, [&](const PlanOperator& op) {
          return is<Join>(op) && !correlation_of(plan, op).empty();
        })) {
      return;
    }
    found = true;
    transform(root, [&](PlanPointer& op) {
      context.check_deadline();
      simplify_dependent_join(plan, op, context.settings.debug_rewrites);
    });
    remove_dependent_joins(plan, root, context);
  });
  return found;
}

}  // namespace hotshard::planning
