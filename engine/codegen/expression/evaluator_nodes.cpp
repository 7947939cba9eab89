// The code of each kind of expression node, with its NULL rules.
#include <algorithm>
#include <array>

#include "base/error.h"
#include "codegen/expression/constant_table.h"
#include "codegen/expression/evaluator.h"
#include "emit/comparison.h"
#include "functions/casts.h"

namespace hotshard {
namespace {

/// Up to this size, evaluating an expression that was not needed is cheaper than a branch.
constexpr double max_cheap_nodes = 12;

/// One way for a CASE or COALESCE to end.
struct Arm {
  Code test{};
  std::optional<Scalar> taken{};  ///< absent for the last arm
  Code body{};
};

SqlValue with_null(SqlValue value, std::optional<Scalar> null) {
  value.null = either(value.null, null);
  return value;
}

}  // namespace

bool Evaluator::is_cheap(ExpressionId id) const {
  const Expression& node = expressions_[id];
  if (known_.contains(id) || node.kind <= ExpressionKind::parameter) {
    return true;
  }
  const bool is_branch_free = node.kind == ExpressionKind::call ? node.function->branch_free
                                                                : node.kind != ExpressionKind::cast;
  return !node.can_fail && node.tree_size <= max_cheap_nodes && is_branch_free &&
         std::ranges::all_of(node.arguments, [&](ExpressionId argument) {
           return !is_string(expressions_[argument].type.id) && is_cheap(argument);
         });
}

SqlValue Evaluator::emit_node(ExpressionId id) {
  const Expression& node = expressions_[id];
  const size_t mark = emitter_.mark();
  SqlValue result;
  switch (node.kind) {
    case ExpressionKind::column: result = column(node.index); break;
    case ExpressionKind::constant:
    case ExpressionKind::parameter:
      result =
          make_constant(emitter_, node.value, node.type, node.kind == ExpressionKind::parameter);
      break;
    case ExpressionKind::call: result = emit_call(node); break;
    case ExpressionKind::cast: result = emit_conversion(node); break;
    case ExpressionKind::logical_and:
    case ExpressionKind::logical_or: result = emit_connective(node); break;
    case ExpressionKind::logical_not:
      result = known_.at(node.arguments[0]);
      result = make_boolean(!result.value, result.null);
      break;
    case ExpressionKind::is_null:
      result = make_boolean(is_null(known_.at(node.arguments[0])));
      break;
    case ExpressionKind::case_when:
    case ExpressionKind::coalesce: result = emit_choice(node); break;
    case ExpressionKind::in_list:
      result = emit_in_list(known_.at(node.arguments[0]), expressions_,
                            std::span(node.arguments).subspan(1));
      break;
    case ExpressionKind::subquery: fail("XX000", "internal error: a subquery was left in the plan");
    default: result = emit_comparison(node);
  }
  result.type = node.type;
  result.value = emitter_.lasting(result.value);
  if (result.null) {
    result.null = emitter_.lasting(*result.null);
  }
  emitter_.release(mark, std::array{result.value, is_null(result)});
  return result;
}

SqlValue Evaluator::emit_call(const Expression& node) {
  const Function& function = *node.function;
  std::vector<SqlValue> arguments;
  std::vector<const Value*> constants;
  std::optional<Scalar> null;
  for (const ExpressionId id : node.arguments) {
    const SqlValue& value = known_.at(id);
    const Expression& argument = expressions_[id];
    arguments.push_back(function.strict ? without_null(value) : value);
    const bool is_constant = argument.kind == ExpressionKind::constant && !is_null(argument.value);
    constants.push_back(is_constant ? &*argument.value : nullptr);
    null = function.strict ? either(null, value.null) : null;
  }
  const auto emit = [&] {
    return function.emit({emitter_, function, arguments, constants, node.type});
  };
  const bool touches_bytes = form_of(node.type) == Form::bytes ||
                             std::ranges::count(arguments, Form::bytes, &SqlValue::form) > 0;
  return function.branch_free && !touches_bytes ? with_null(emit(), null) : unless_null(null, emit);
}

SqlValue Evaluator::emit_conversion(const Expression& node) {
  const SqlValue value = known_.at(node.arguments[0]);
  const auto emit = [&] { return emit_cast(without_null(value), node.type, node.index != 0); };
  const bool is_widening = is_integer(value.type.id) && !widens(node.type.id, value.type.id) &&
                           (is_integer(node.type.id) || is_float(node.type.id));
  return is_widening ? with_null(emit(), value.null) : unless_null(value.null, emit);
}

SqlValue Evaluator::emit_comparison(const Expression& node) {
  const SqlValue left = known_.at(node.arguments[0]);
  const SqlValue right = known_.at(node.arguments[1]);
  const auto result = [&](Scalar holds) {
    return make_boolean(holds, either(left.null, right.null));
  };
  switch (node.kind) {
    case ExpressionKind::equal: return result(emit_equal(left, right));
    case ExpressionKind::not_equal: return result(!emit_equal(left, right));
    case ExpressionKind::less: return result(emit_less(left, right));
    case ExpressionKind::less_equal: return result(!emit_less(right, left));
    case ExpressionKind::greater: return result(emit_less(right, left));
    case ExpressionKind::greater_equal: return result(!emit_less(left, right));
    default: return make_boolean(emit_not_distinct(left, right));
  }
}

SqlValue Evaluator::emit_lookup(const Lookup& lookup, Scalar& row) {
  std::vector<SqlValue> operands;
  for (const ExpressionId operand : lookup.operands) {
    operands.push_back(evaluate_guarded(operand));
  }
  row = find_constants(operands, lookup.keys);
  const Scalar is_found = row >= 0;
  const std::optional<Scalar> null = any_null(operands);
  return make_boolean(is_found, null ? std::optional(*null & is_found) : std::nullopt);
}

// One false argument decides an AND, and one true argument an OR. Otherwise a NULL makes it NULL.
SqlValue Evaluator::emit_connective(const Expression& node) {
  const bool is_and = node.kind == ExpressionKind::logical_and;
  const Scalar decided = emitter_.variable(emitter_.i32(0));
  const Scalar saw_null = emitter_.variable(emitter_.i32(0));
  bool nullable = false;
  emitter_.block([&](Label end) {
    under_guard([&] {
      for (size_t i = 0; i < node.arguments.size();) {
        const std::optional<Lookup> lookup = find_lookup(expressions_, node, i);
        if (lookup || !is_cheap(node.arguments[i])) {
          emitter_.jump_if(decided, end);
        }
        Scalar row;
        const SqlValue value =
            lookup ? emit_lookup(*lookup, row) : evaluate_guarded(node.arguments[i]);
        i += lookup ? lookup->arguments : 1;
        const size_t mark = emitter_.mark();
        emitter_.set(decided,
                     decided | is_true(is_and ? make_boolean(!value.value, value.null) : value));
        if (value.null) {
          nullable = true;
          emitter_.set(saw_null, saw_null | *value.null);
        }
        emitter_.release(mark, {});
      }
    });
  });
  return make_boolean(is_and ? !decided : decided,
                      nullable ? std::optional(saw_null & !decided) : std::nullopt);
}

// The result's shape depends on every arm, so all are captured before any is finished.
SqlValue Evaluator::emit_choice(const Expression& node) {
  std::vector<Arm> arms;
  std::vector<SqlValue> results;
  under_guard([&] {
    for (size_t i = 0; i < node.arguments.size(); ++i) {
      Arm& arm = arms.emplace_back();
      if (const std::optional<Lookup> lookup = find_lookup(expressions_, node, i)) {
        Scalar row;
        emitter_.capture(arm.test, [&] { arm.taken = is_true(emit_lookup(*lookup, row)); });
        emitter_.capture(
            arm.body, [&] { results.push_back(load_constant(row, lookup->results, node.type)); });
        i += lookup->arguments - 1;
        continue;
      }
      const bool is_coalesce = node.kind == ExpressionKind::coalesce;
      SqlValue value;
      emitter_.capture(arm.test, [&] { value = evaluate_guarded(node.arguments[i]); });
      if (i + 1 == node.arguments.size() || (is_coalesce && !value.null)) {
        results.push_back(value);
        return;
      }
      emitter_.capture(arm.test,
                       [&] { arm.taken = is_coalesce ? !is_null(value) : is_true(value); });
      if (is_coalesce) {
        results.push_back(is_null(value).as_constant() == 1 ? value : without_null(value));
      } else {
        const ExpressionId result = node.arguments[++i];
        emitter_.capture(
            arm.body, [&] { under_guard([&] { results.push_back(evaluate_guarded(result)); }); });
      }
    }
  });
  const SqlValue result = make_variable(emitter_, common_shape(node.type, results));
  emitter_.block([&](Label end) {
    for (size_t i = 0; i < arms.size(); ++i) {
      const Arm& arm = arms[i];
      emitter_.insert(arm.test);
      if (!arm.taken) {
        assign(result, results[i]);
        return;
      }
      emitter_.when(*arm.taken, [&] {
        emitter_.insert(arm.body);
        assign(result, results[i]);
        emitter_.jump(end);
      });
    }
  });
  return result;
}

}  // namespace hotshard
