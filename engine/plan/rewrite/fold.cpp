// Constant folding. Running a generated module costs about as much as a small query, so simple
// casts are folded here, and the rest only when there are enough rows to gain from it.
#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "plan/passes.h"
#include "plan/rewrite/time_thresholds.h"

namespace hotshard::planning {
namespace {

/// Below this many stored rows, evaluating a constant for each is cheaper than folding it.
constexpr int64_t min_rows_to_fold = 1000;
/// A folded expression of parameters is a parameter too, numbered past the statement's own.
constexpr uint32_t first_folded_parameter = 1U << 20U;
/// Tells apart two that come of one expression.
constexpr uint32_t second_literal = 1U << 30U;

/// `is_parameter` keeps the value out of the code, so that the module serves other values too.
ExpressionId literal_for(Plan& plan, ExpressionId original, Literal value, Type type,
                         bool is_parameter) {
  return plan.expressions.intern(
      {.kind = is_parameter ? ExpressionKind::parameter : ExpressionKind::constant,
       .type = type,
       .index = is_parameter ? first_folded_parameter + original : 0,
       .value = std::move(value)});
}

/// Whether the cast gives what reading the value's text as the target type gives.
bool casts_like_input(const Expression& cast, TypeId from) {
  const TypeId to = cast.type.id;
  if (is_plain_text(from)) {
    return is_string(to) && (cast.index == 0 || cast.type.length < 0);
  }
  if (is_integer(from) && is_integer(to)) return true;
  return (is_integer(from) || from == TypeId::numeric) && (to == TypeId::numeric || is_float(to));
}

ExpressionId fold_cast(Plan& plan, ExpressionId id) {
  const Expression& node = plan.expressions[id];
  const Expression& argument = plan.expressions[node.arguments[0]];
  if (argument.type == node.type) return node.arguments[0];
  if (!is_literal(argument)) return id;
  const bool is_parameter = argument.kind == ExpressionKind::parameter;
  if (is_null(argument.value)) return literal_for(plan, id, Value(), node.type, is_parameter);
  if (!casts_like_input(node, argument.type.id)) return id;
  try {
    Value value = parse_value(format_value(argument.value.peek(), argument.type), node.type);
    const Input* input = argument.value.input();
    if (input == nullptr) return literal_for(plan, id, std::move(value), node.type, is_parameter);
    Input& cast = plan.expressions.add_input({input->slot, node.type, std::move(value), input});
    return literal_for(plan, id, Literal(cast), node.type, true);
  } catch (const SqlError&) {
    return id;  // It fails at run time, if a row gets there.
  }
}

/// Compares a time as it is stored, not as it is converted.
ExpressionId narrow_comparison(Plan& plan, ExpressionId id) {
  using enum ExpressionKind;
  const auto comparison = as_literal_comparison(plan, id);
  const auto found = comparison ? find_time_thresholds(plan, *comparison) : std::nullopt;
  if (!found) return id;
  const bool is_parameter = plan.expressions[comparison->literal].kind == parameter;
  const Type type{plan.expressions[found->tested].type.id};
  const auto test = [&](ExpressionKind kind, int64_t limit, ExpressionId original) {
    return compare(plan, kind, found->tested,
                   literal_for(plan, original, Value(limit), type, is_parameter));
  };
  const ExpressionKind kind = comparison->kind;
  if (found->greater_from == found->equal_from + 1 || kind == less || kind == greater_equal) {
    return test(kind, found->equal_from, id);
  }
  if (kind == less_equal || kind == greater) {
    return test(kind == greater ? greater_equal : less, found->greater_from, id);
  }
  if (kind == not_equal) return id;
  return conjunction(plan, {test(greater_equal, found->equal_from, id),
                            test(less, found->greater_from, id + second_literal)});
}

/// NULL in gives NULL out.
bool is_strict(const Expression& node) {
  if (node.kind == ExpressionKind::call) return node.function->strict;
  return node.kind == ExpressionKind::logical_not ||
         (is_comparison(node.kind) && node.kind != ExpressionKind::not_distinct);
}

bool is_connective(const Expression& node) {
  return node.kind == ExpressionKind::logical_and || node.kind == ExpressionKind::logical_or;
}

/// The value that one literal argument gives the node, whatever the others are. As in PostgreSQL,
/// those are then never computed, and so cannot fail.
std::optional<Value> decided_value(const Plan& plan, const Expression& node) {
  if (!is_strict(node) && !is_connective(node)) return std::nullopt;
  const Value decisive =
      is_strict(node) ? Value() : Value(int64_t{node.kind == ExpressionKind::logical_or});
  const bool is_decided = std::ranges::any_of(node.arguments, [&](ExpressionId id) {
    const Expression& argument = plan.expressions[id];
    return is_literal(argument) &&
           (is_null(decisive) ? is_null(argument.value) : *argument.value == decisive);
  });
  return is_decided ? std::optional(decisive) : std::nullopt;
}

/// The argument that a CASE or a COALESCE gives, if the literals before it tell.
std::optional<ExpressionId> chosen_argument(const Plan& plan, const Expression& node) {
  const bool is_case = node.kind == ExpressionKind::case_when;
  if (!is_case && node.kind != ExpressionKind::coalesce) return std::nullopt;
  for (size_t at = 0; at + 1 < node.arguments.size(); at += is_case ? 2 : 1) {
    const Expression& tested = plan.expressions[node.arguments[at]];
    if (!is_literal(tested)) return std::nullopt;
    if (is_case ? *tested.value == Value(int64_t{1}) : !is_null(tested.value)) {
      return node.arguments[is_case ? at + 1 : at];
    }
  }
  return node.arguments.back();
}

ExpressionId simplify(Plan& plan, ExpressionId id) {
  const Expression& node = plan.expressions[id];
  if (auto value = decided_value(plan, node))
    return plan.expressions.constant(*std::move(value), node.type);
  if (const auto chosen = chosen_argument(plan, node)) {
    const Expression& result = plan.expressions[*chosen];
    return is_literal(result) ? literal_for(plan, id, *result.value, node.type,
                                            result.kind == ExpressionKind::parameter)
                              : id;
  }
  if (node.kind == ExpressionKind::cast) return fold_cast(plan, id);
  return is_comparison(node.kind) ? narrow_comparison(plan, id) : id;
}

void simplify_all(Plan& plan, const Slots& slots) {
  rewrite(plan, slots, [&](ExpressionId, ExpressionId id) { return simplify(plan, id); });
}

/// The largest constant expressions that are not literals yet.
ExpressionList foldable(const Plan& plan, const Slots& slots) {
  ExpressionList roots;
  for (const ExpressionId* slot : slots) roots.push_back(*slot);
  ExpressionList found = roots;
  for (const ExpressionId id : plan.expressions.reachable(roots)) {
    const Expression& node = plan.expressions[id];
    if (!node.is_constant) found.insert(found.end(), node.arguments.begin(), node.arguments.end());
  }
  std::erase_if(found, [&](ExpressionId id) {
    return !plan.expressions[id].is_constant || is_literal(plan.expressions[id]);
  });
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

/// Whether folding could decide a node that might otherwise fail: a constant beside the failing
/// argument is a condition, or is made from a NULL or chooses one.
bool might_spare_failure(const Plan& plan, const Slots& slots) {
  ExpressionList roots;
  for (const ExpressionId* slot : slots) roots.push_back(*slot);
  std::unordered_set<ExpressionId> with_null;
  for (const ExpressionId id : plan.expressions.reachable(roots)) {
    const Expression& node = plan.expressions[id];
    if (is_literal(node) && is_null(node.value)) with_null.insert(id);
    const bool may_fold = node.is_constant || (node.kind == ExpressionKind::case_when &&
                                               plan.expressions[node.arguments[0]].is_constant);
    for (const ExpressionId argument : node.arguments) {
      const Expression& operand = plan.expressions[argument];
      if (may_fold && with_null.contains(argument)) with_null.insert(id);
      if (node.can_fail && !node.is_constant && !is_literal(operand) &&
          (is_connective(node) ? operand.is_constant
                               : is_strict(node) && with_null.contains(argument))) {
        return true;
      }
    }
  }
  return false;
}

void fold_by_module(Plan& plan, const Slots& slots, const PlannerContext& context) {
  const ExpressionList roots = foldable(plan, slots);
  if (roots.empty()) return;
  std::vector<std::optional<Value>> values = context.fold(plan.expressions, roots);
  std::unordered_set<ExpressionId> with_parameters;
  rewrite(plan, slots, [&](ExpressionId original, ExpressionId rebuilt) {
    const Expression& node = plan.expressions[original];
    const bool has_parameter =
        node.kind == ExpressionKind::parameter ||
        std::any_of(node.arguments.begin(), node.arguments.end(),
                    [&](ExpressionId id) { return with_parameters.contains(id); });
    if (has_parameter) with_parameters.insert(original);
    const auto root = std::lower_bound(roots.begin(), roots.end(), original);
    if (root == roots.end() || *root != original || !values[root - roots.begin()]) {
      return simplify(plan, rebuilt);
    }
    return literal_for(plan, original, std::move(*values[root - roots.begin()]), node.type,
                       has_parameter);
  });
}

/// A condition that fails as the count does or, if that was only too large to fold, refuses it.
ExpressionId count_failure(Plan& plan, ExpressionId count, std::string_view clause) {
  const auto text = [&](std::string words) {
    return plan.expressions.constant(std::move(words), {TypeId::text});
  };
  const ExpressionId refusal = plan.expressions.call(
      "$fail", {text("54000"), text(concat(clause, " takes too much memory to compute"))});
  return compare(plan, ExpressionKind::equal, null_test(plan, count), refusal);
}

/// Checks a literal count. One that failed to fold is evaluated by a Filter, and fails there.
void settle_count(Plan& plan, PlanOperator& op, std::optional<ExpressionId>& count,
                  std::string_view code, std::string_view clause) {
  if (!count) return;
  if (!is_literal(plan.expressions[*count])) {
    add_filter(op.inputs[0], {count_failure(plan, *count, clause)});
    count.reset();
  } else if (!as_integer(plan, *count)) {
    count.reset();
  } else if (as_integer(plan, *count) < 0) {
    fail(code, concat(clause, " must not be negative"));
  }
}

void append(Slots& slots, const Slots& more) {
  slots.insert(slots.end(), more.begin(), more.end());
}

}  // namespace

void fold_values(Plan& plan, const PlannerContext& context) {
  Slots cells;
  const auto collect = [&](PlanOperator& op) {
    auto* values = as<Values>(op);
    if (values == nullptr || values->rows < 2) return;
    for (ExpressionId& cell : values->cells) {
      if (!is_literal(plan.expressions[cell])) cells.push_back(&cell);
    }
  };
  for_each_tree(plan, [&](PlanPointer& root, const Slots&) { for_each_operator(*root, collect); });
  for (const Subquery& subquery : plan.subqueries) {
    if (subquery.root) for_each_operator(*subquery.root, collect);
  }
  simplify_all(plan, cells);
  fold_by_module(plan, cells, context);
}

void fold_constants(Plan& plan, const PlannerContext& context) {
  Slots all;
  Slots counts;
  std::vector<PlanOperator*> limits;
  bool has_many_rows = false;
  for_each_tree(plan, [&](PlanPointer& root, const Slots& outputs) {
    append(all, outputs);
    for_each_operator(*root, [&](PlanOperator& op) {
      Scan* scan = as<Scan>(op);
      has_many_rows |=
          is<Series>(op) || (scan != nullptr && scan->table->row_count() >= min_rows_to_fold);
      if (scan != nullptr && scan->table->family) {
        // Pruning needs literals, and keys that are folded as the conditions are.
        has_many_rows |= scan->table->partitioning != nullptr;
        append(all, slots_of(scan->partition_keys));
      }
      if (!is<Values>(op)) append(all, expression_slots(op));
      if (!is<Limit>(op)) return;
      append(counts, expression_slots(op));
      limits.push_back(&op);
    });
  });
  simplify_all(plan, all);
  const bool folds_all =
      (context.settings.debug_rewrites && has_many_rows) || might_spare_failure(plan, all);
  fold_by_module(plan, folds_all ? all : counts, context);
  for (PlanOperator* op : limits) {
    settle_count(plan, *op, as<Limit>(*op)->count, "2201W", "LIMIT");
    settle_count(plan, *op, as<Limit>(*op)->offset, "2201X", "OFFSET");
  }
}

}  // namespace hotshard::planning
