// Intervals: months, days and microseconds, kept apart as in PostgreSQL.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace hotshard {

/// Its bytes are the boxed form, and all zeros is 0.
struct Interval {
  int64_t microseconds = 0;
  int32_t days = 0;
  int32_t months = 0;
};

/// For sum(): adds a boxed value to a running total, which need not be aligned.
void accumulate_interval(Interval* total, Bytes value);

/// What intervals compare and hash by: the microseconds, with a month of 30 days.
__int128 span_of(Interval interval);

// These fail with 22008 when a part overflows.
Interval make_checked_interval(int64_t months, int64_t days, __int128 microseconds);
Interval add_intervals(Interval a, Interval b);
Interval negate_interval(Interval interval);
Interval subtract_intervals(Interval a, Interval b);
Interval multiply_interval(Interval interval, double factor);
Interval divide_interval(Interval interval, double divisor);
Interval justify_hours(Interval interval);
Interval justify_days(Interval interval);
Interval justify_interval(Interval interval);

/// The unit of a bare number, and the finest one kept, as in INTERVAL '3' MONTH.
enum class IntervalField : uint8_t { unspecified, year, month, day, hour, minute, second };

Interval parse_interval(std::string_view text, IntervalField last = IntervalField::unspecified);
void append_interval(std::string& out, Interval interval);

}  // namespace hotshard
