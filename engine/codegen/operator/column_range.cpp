#include "codegen/operator/column_range.h"

#include <algorithm>
#include <utility>

#include "types/numeric/numeric.h"

namespace hotshard {
namespace {

using Wide = __int128;

/// A constant in a column's stored units is numerator / denominator.
struct Fraction {
  Wide numerator = 0;
  Wide denominator = 1;
};

/// Whether a cast keeps every value exactly. Those between times are undone by the planner, which
/// knows the zone.
bool is_exact(Type from, Type to) {
  const bool to_any_numeric = to.id == TypeId::numeric && to.length < 0;
  if (is_integer(from.id)) {
    return to_any_numeric || (is_integer(to.id) && !widens(to.id, from.id));
  }
  return from.id == TypeId::numeric && to_any_numeric;
}

std::optional<Fraction> in_stored_units(const Expression& constant, Type column) {
  if (constant.type.id == TypeId::numeric) {
    const auto numeric = unbox_value<Numeric>(constant.value.peek());
    if (numeric.scale < 0 || numeric.scale > max_narrow_precision ||
        numeric.coefficient > INT64_MAX || numeric.coefficient < INT64_MIN) {
      return std::nullopt;
    }
    const Wide unit = powers_of_ten[numeric.scale];
    if (column.id != TypeId::numeric) return Fraction{numeric.coefficient, unit};
    // However large the constant, it stays under stored_nan.
    return Fraction{std::min(numeric.coefficient * powers_of_ten[column.scale],
                             unit * powers_of_ten[max_narrow_precision]),
                    unit};
  }
  return Fraction{std::get<int64_t>(constant.value.peek()), 1};
}

Bounds bounds_for(ExpressionKind kind, Fraction limit) {
  const Wide remainder = limit.numerator % limit.denominator;
  const Wide floor = (limit.numerator / limit.denominator) - (remainder < 0 ? 1 : 0);
  const Wide ceiling = floor + (remainder != 0 ? 1 : 0);
  Wide min = INT64_MIN;
  Wide max = INT64_MAX;
  if (kind != ExpressionKind::less && kind != ExpressionKind::less_equal) {
    min = std::max(min, kind == ExpressionKind::greater ? floor + 1 : ceiling);
  }
  if (kind != ExpressionKind::greater && kind != ExpressionKind::greater_equal) {
    max = std::min(max, kind == ExpressionKind::less ? ceiling - 1 : floor);
  }
  return min > max ? Bounds{1, 0} : Bounds{static_cast<int64_t>(min), static_cast<int64_t>(max)};
}

std::optional<ExpressionKind> mirrored(ExpressionKind kind) {
  switch (kind) {
    case ExpressionKind::equal: return kind;
    case ExpressionKind::less: return ExpressionKind::greater;
    case ExpressionKind::less_equal: return ExpressionKind::greater_equal;
    case ExpressionKind::greater: return ExpressionKind::less;
    case ExpressionKind::greater_equal: return ExpressionKind::less_equal;
    default: return std::nullopt;
  }
}

bool is_known_value(const Expression& node) {
  return (node.kind == ExpressionKind::constant || node.kind == ExpressionKind::parameter) &&
         !is_null(node.value);
}

}  // namespace

std::optional<ColumnRange> as_column_range(const Expressions& expressions, ExpressionId condition) {
  const Expression& comparison = expressions[condition];
  const std::optional<ExpressionKind> mirror = mirrored(comparison.kind);
  if (!mirror) {
    return std::nullopt;
  }
  const Expression* column = &expressions[comparison.arguments[0]];
  const Expression* constant = &expressions[comparison.arguments[1]];
  ExpressionKind kind = comparison.kind;
  if (is_known_value(*column)) {
    std::swap(column, constant);
    kind = *mirror;
  }
  if (column->kind == ExpressionKind::cast &&
      is_exact(expressions[column->arguments[0]].type, column->type)) {
    column = &expressions[column->arguments[0]];
  }
  if (column->kind != ExpressionKind::column || form_of(column->type) > Form::i64 ||
      !is_known_value(*constant)) {
    return std::nullopt;
  }
  return in_stored_units(*constant, column->type).transform([&](Fraction limit) {
    return ColumnRange{column->index, bounds_for(kind, limit)};
  });
}

}  // namespace hotshard
