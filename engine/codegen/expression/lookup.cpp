#include "codegen/expression/lookup.h"

#include <algorithm>
#include <cstring>

#include "codegen/expression/constant_table.h"
#include "emit/comparison.h"
#include "emit/shape.h"

namespace hotshard {
namespace {

constexpr size_t max_compared_items = 8;
/// More than for IN, since a result from a table has no bounds, and a numeric one is boxed.
constexpr size_t max_compared_conditions = 32;

bool is_known(const Expression& node) {
  return node.kind == ExpressionKind::constant || node.kind == ExpressionKind::parameter;
}

/// Adds the operand of `operand = constant` or `operand IN (constants)`, and its constants.
bool read_test(const Expressions& expressions, const Expression& test, Lookup& into) {
  std::vector<ExpressionId> sides = test.arguments;
  if (test.kind != ExpressionKind::in_list && is_known(expressions[sides[0]])) {
    std::swap(sides[0], sides[1]);
  }
  into.operands.push_back(sides[0]);
  return std::all_of(sides.begin() + 1, sides.end(), [&](ExpressionId id) {
    into.keys.push_back(&expressions[id]);
    return is_known(expressions[id]) && !is_null(expressions[id].value);
  });
}

/// One condition as a lookup. Only a CASE may take false for NULL.
std::optional<Lookup> read_condition(const Expressions& expressions, const Expression& condition,
                                     bool is_case) {
  using enum ExpressionKind;
  Lookup lookup;
  const auto is_equality = [&](const Expression& test) {
    return test.kind == equal || (is_case && test.kind == not_distinct);
  };
  const auto read_term = [&](ExpressionId id) {
    // A table evaluates all its operands, and an AND only those that it has to.
    const Expression& term = expressions[id];
    return is_equality(term) && (lookup.operands.empty() || !term.can_fail) &&
           read_test(expressions, term, lookup);
  };
  const bool is_read = condition.kind == logical_and
                           ? std::ranges::all_of(condition.arguments, read_term)
                           : (condition.kind == in_list || is_equality(condition)) &&
                                 read_test(expressions, condition, lookup);
  return is_read ? std::optional(std::move(lookup)) : std::nullopt;
}

bool are_short_texts(const SqlValue& value, std::span<const Expression* const> items) {
  return is_plain_text(value.type.id) && std::ranges::all_of(items, [&](const Expression* item) {
           return item->kind == ExpressionKind::constant && is_plain_text(item->type.id) &&
                  std::get<std::string>(*item->value).size() < sizeof(uint64_t);
         });
}

/// A text of up to seven bytes is one word, with its size in the highest byte.
Scalar find_short_text(Scalar text, std::span<const Expression* const> items) {
  constexpr int32_t size_shift = 56;
  Emitter& emitter = *text.emitter;
  const Scalar size = size_of(text);
  const Scalar found = emitter.variable(emitter.i32(0));
  emitter.when(at_most(size, sizeof(uint64_t) - 1), [&] {
    const Scalar word = load_short_string(text, size).first | (zero_extend(size) << size_shift);
    for (const Expression* item : items) {
      const auto& bytes = std::get<std::string>(*item->value);
      auto wanted = static_cast<int64_t>(bytes.size()) << size_shift;
      std::memcpy(&wanted, bytes.data(), bytes.size());
      emitter.set(found, found | (word == wanted));
    }
  });
  return found;
}

}  // namespace

SqlValue emit_in_list(const SqlValue& value, const Expressions& expressions,
                      std::span<const ExpressionId> list) {
  Emitter& emitter = *value.value.emitter;
  std::vector<const Expression*> items;
  for (const ExpressionId id : list) {
    if (!is_null(expressions[id].value)) {
      items.push_back(&expressions[id]);
    }
  }
  Scalar found = emitter.i32(0);
  if (items.size() > max_compared_items) {
    found = find_constants({&value, 1}, items) >= 0;
  } else if (are_short_texts(value, items)) {
    found = find_short_text(value.value, items);
  } else {
    for (const Expression* item : items) {
      const bool as_data = item->kind == ExpressionKind::parameter;
      found = found | emit_equal(value, make_constant(emitter, item->value, item->type, as_data));
    }
  }
  const bool list_has_null = items.size() < list.size();
  return make_boolean(found, list_has_null ? either(value.null, !found) : value.null);
}

std::optional<Lookup> find_lookup(const Expressions& expressions, const Expression& node,
                                  size_t first) {
  const bool is_case = node.kind == ExpressionKind::case_when;
  const size_t step = is_case ? 2 : 1;
  if ((!is_case && node.kind != ExpressionKind::logical_or) ||
      node.arguments.size() - first <= max_compared_conditions * step) {
    return std::nullopt;
  }
  Lookup lookup;
  for (size_t at = first; at + step <= node.arguments.size(); at += step) {
    const std::optional<Lookup> next =
        read_condition(expressions, expressions[node.arguments[at]], is_case);
    const Expression* result = is_case ? &expressions[node.arguments[at + 1]] : nullptr;
    if (!next || (is_case && !is_known(*result)) ||
        (at > first && next->operands != lookup.operands)) {
      break;
    }
    lookup.arguments += step;
    lookup.operands = next->operands;
    lookup.keys.append_range(next->keys);
    if (is_case) {
      lookup.results.resize(lookup.keys.size() / lookup.operands.size(), result);
    }
  }
  return lookup.arguments > max_compared_conditions * step ? std::optional(std::move(lookup))
                                                           : std::nullopt;
}

}  // namespace hotshard
