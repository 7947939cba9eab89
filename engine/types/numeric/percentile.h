// Percentiles of a list of numbers, by selection. The list holds at least one 64-bit key, in no
// order, and is reordered. A key is a bigint, or a double's bits as ordered_bits leaves them.
#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace hotshard {

/// Its own inverse. As signed integers, the results are in the order of the doubles.
constexpr int64_t ordered_bits(int64_t bits) { return bits ^ ((bits >> 63) & INT64_MAX); }

int64_t whole_percentile(Bytes list, double fraction, bool descending);
double discrete_percentile(Bytes list, double fraction, bool descending);
double continuous_percentile(Bytes list, double fraction, bool descending);

}  // namespace hotshard
