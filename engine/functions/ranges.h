// Arithmetic on guaranteed ranges, which shows what checks generated code can do without, and when
// a numeric can stay in 64 bits.
#pragma once

#include <optional>

#include "emit/sql_value.h"
#include "types/numeric/numeric.h"

namespace hotshard {

/// Bounds that may pass 64 bits.
struct Range {
  __int128 min = 0;
  __int128 max = 0;

  [[nodiscard]] bool is_within(Bounds bounds) const {
    return min >= bounds.min && max <= bounds.max;
  }
  [[nodiscard]] bool contains(int64_t value) const { return min <= value && value <= max; }
  /// What is left once values outside `limit` have failed.
  [[nodiscard]] Bounds clamped(Bounds limit) const;
};

Range range_of(const SqlValue& value);
/// For add, subtract, multiply, divide and remainder.
Range range_of(Binary op, Range a, Range b);
Range negated(Range range);
Range absolute(Range range);

/// A value in i32 or i64 form, with these bounds.
SqlValue bounded_value(TypeId type, Scalar value, Bounds bounds);
/// A numeric in i64 form.
SqlValue narrow_numeric(Scalar value, int32_t scale, Bounds bounds);
/// Whether an i32 or i64 lies outside the bounds.
Scalar is_outside(Scalar value, Bounds bounds);

/// An i64 as an integer type. Fails with 22003 if it is outside the type, and checks only when the
/// range allows that.
SqlValue checked_integer(TypeId type, Scalar value, Range range);
void fail_integer_range(Scalar condition, TypeId type);

/// A numeric with another scale, if it is in i64 form before and after.
std::optional<SqlValue> rescale_narrow(const SqlValue& value, int32_t scale,
                                       Rounding rounding = Rounding::nearest);

}  // namespace hotshard
