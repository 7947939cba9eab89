// Finds the conditions that only confine a stored integer, date, time or narrow numeric to a range.
// Those skip whole chunks, and are tested on the narrow codes with SIMD.
#pragma once

#include <algorithm>
#include <optional>

#include "plan/expression.h"

namespace hotshard {

struct ColumnRange {
  ColumnId column = 0;
  Bounds bounds;  ///< in the column's stored form; empty when min > max
};

inline Bounds intersection(Bounds a, Bounds b) {
  return {std::max(a.min, b.min), std::min(a.max, b.max)};
}

/// It pins no input, so whoever uses the bounds notes an InputSites::Range.
std::optional<ColumnRange> as_column_range(const Expressions& expressions, ExpressionId condition);

}  // namespace hotshard
