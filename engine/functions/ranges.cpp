#include "functions/ranges.h"

#include <algorithm>

namespace hotshard {
namespace {

Scalar divide_rounding(Scalar value, int64_t unit, Rounding rounding) {
  const Scalar quotient = value / unit;
  if (rounding == Rounding::toward_zero) {
    return quotient;
  }
  const Scalar rest = value - (quotient * unit);
  switch (rounding) {
    case Rounding::down: return quotient - zero_extend(rest < 0);
    case Rounding::up: return quotient + zero_extend(rest > 0);
    default: return quotient + (rest / (unit / 2));
  }
}

}  // namespace

Bounds Range::clamped(Bounds limit) const {
  return {static_cast<int64_t>(std::clamp<__int128>(min, limit.min, limit.max)),
          static_cast<int64_t>(std::clamp<__int128>(max, limit.min, limit.max))};
}

Range range_of(const SqlValue& value) {
  const Bounds limit =
      value.form == Form::i32
          ? facts_of(value.type.id == TypeId::int2 ? TypeId::int2 : TypeId::int4).bounds
          : Bounds{};
  const Bounds bounds = Range{value.bounds.min, value.bounds.max}.clamped(limit);
  return {bounds.min, bounds.max};
}

Range range_of(Binary op, Range a, Range b) {
  switch (op) {
    case Binary::add: return {a.min + b.min, a.max + b.max};
    case Binary::subtract: return {a.min - b.max, a.max - b.min};
    case Binary::remainder: {
      const __int128 most = std::max<__int128>(absolute(b).max - 1, 0);
      return {std::clamp<__int128>(a.min, -most, 0), std::clamp<__int128>(a.max, 0, most)};
    }
    default: break;
  }
  if (op == Binary::divide && b.contains(0)) {
    return {a.min >= 0 && b.min >= 0 ? 0 : -absolute(a).max, absolute(a).max};
  }
  const auto apply = [op](__int128 x, __int128 y) { return op == Binary::divide ? x / y : x * y; };
  const auto [least, most] = std::minmax(
      {apply(a.min, b.min), apply(a.min, b.max), apply(a.max, b.min), apply(a.max, b.max)});
  return {least, most};
}

Range negated(Range range) { return {-range.max, -range.min}; }

Range absolute(Range range) { return {0, std::max(-range.min, range.max)}; }

SqlValue bounded_value(TypeId type, Scalar value, Bounds bounds) {
  SqlValue result = make_value({type}, convert(value, wasm_type(form_of({type}))));
  result.bounds = bounds;
  return result;
}

SqlValue narrow_numeric(Scalar value, int32_t scale, Bounds bounds) {
  return {.type = {TypeId::numeric},
          .form = Form::i64,
          .value = convert(value, WasmType::i64),
          .scale = scale,
          .bounds = bounds};
}

Scalar is_outside(Scalar value, Bounds bounds) {
  return !at_most(value - bounds.min,
                  static_cast<uint64_t>(bounds.max) - static_cast<uint64_t>(bounds.min));
}

void fail_integer_range(Scalar condition, TypeId type) {
  condition.emitter->fail_if(condition, "22003",
                             type == TypeId::int2   ? "smallint out of range"
                             : type == TypeId::int4 ? "integer out of range"
                                                    : "bigint out of range");
}

SqlValue checked_integer(TypeId type, Scalar value, Range range) {
  const Bounds limit = facts_of(type).bounds;
  if (!range.is_within(limit)) {
    fail_integer_range(is_outside(value, limit), type);
  }
  return bounded_value(type, value, range.clamped(limit));
}

std::optional<SqlValue> rescale_narrow(const SqlValue& value, int32_t scale, Rounding rounding) {
  if (value.form != Form::i64 || scale < 0 || scale > max_narrow_precision) {
    return std::nullopt;
  }
  const auto rescaled = [&](int64_t bound) -> __int128 {
    return round_numeric({bound, value.scale}, scale, rounding).coefficient;
  };
  const Range range{rescaled(value.bounds.min), rescaled(value.bounds.max)};
  if (!range.is_within({})) {
    return std::nullopt;
  }
  Scalar result = value.value;
  if (range.min == range.max) {
    result = result.emitter->i64(static_cast<int64_t>(range.min));
  } else if (scale > value.scale) {
    result = result * powers_of_ten[scale - value.scale];
  } else if (scale < value.scale) {
    result = divide_rounding(result, powers_of_ten[value.scale - scale], rounding);
  }
  return narrow_numeric(result, scale, range.clamped({}));
}

}  // namespace hotshard
