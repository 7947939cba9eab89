// The first 64 bits of a row's sort keys, which decide most comparisons without a look at the row.
#pragma once

#include <span>

#include "emit/sql_value.h"
#include "plan/plan.h"

namespace hotshard {

/// Its unsigned order never contradicts emit_order, among values of the same shapes. A key takes
/// only the bits that its bounds need, and leaves the rest to the keys after it.
Scalar emit_sort_prefix(Emitter& emitter, std::span<const SqlValue> values,
                        std::span<const SortKey> keys);

}  // namespace hotshard
