// The first 64 bits of a row's sort keys, which decide most comparisons without a look at the row.
#pragma once

#include <span>

#include "emit/sql_value.h"
#include "plan/plan.h"

namespace hotshard {

struct SortPrefix {
  Scalar bits;
  bool is_exact = true;  ///< it has all of every key, so that only equal rows tie
};

/// Its unsigned order never contradicts emit_order, among values of the same shapes. A key takes
/// only the bits that its bounds need, and leaves the rest to the keys after it. The highest
/// `taken_bits` stay 0.
SortPrefix emit_sort_prefix(Emitter& emitter, std::span<const SqlValue> values,
                            std::span<const SortKey> keys, int taken_bits = 0);

/// The same for one value, among those of any shape that it can be compared with. It is unspecified
/// for NULL.
Scalar emit_ordinal(const SqlValue& value);

}  // namespace hotshard
