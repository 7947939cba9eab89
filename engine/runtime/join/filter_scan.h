// A join's filter over a stored integer column. It is the hottest loop of most joins, and one
// version for each width of code is too much to emit with every plan.
#pragma once

#include <cstdint>

#include "program/kernel.h"

namespace hotshard {

/// Keeps the selected rows whose value passes, and returns their count. The values are never
/// NULL and fit 32 bits, so each is its own row hash.
uint32_t filter_selection(const JoinFilter& filter, const ColumnView& column, uint16_t* selection,
                          uint32_t count);

}  // namespace hotshard
