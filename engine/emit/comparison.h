// Comparisons that know of NULL: for keys and for sorting. sql_value.h declares the plain ones.
#pragma once

#include <utility>
#include "emit/sql_value.h"
#include "plan/plan.h"

namespace hotshard {

/// 1 when both are NULL, or neither is and they are equal.
Scalar emit_not_distinct(const SqlValue& a, const SqlValue& b);

/// Negative, zero or positive as `a` sorts before, with or after `b`.
Scalar emit_order(const SqlValue& a, const SqlValue& b, const SortKey& key);

/// The first and the last 8 bytes of a string of at most 16. A shorter one is padded with zeros.
std::pair<Scalar, Scalar> load_short_string(Scalar bytes, Scalar size);

}  // namespace hotshard
